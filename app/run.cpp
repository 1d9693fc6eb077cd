#include <fmt/format.h>

#include <ctime>

#include "app/diagnosis_report.hpp"
#include "app/metric_report.hpp"
#include "app/options.hpp"
#include "app/output.hpp"
#include "app/profile_report.hpp"
#include "run/signals.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"

namespace nefsim::app {
namespace {

/// The time since the process started, nearly all of which this thread spent on loading libraries.
double start_seconds() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

double step_seconds(const run::Report& report) {
    const std::uint64_t steps = report.steps - report.resumed_at;
    return steps == 0 ? 0 : report.run_seconds / static_cast<double>(steps);
}

std::string describe_ratio(double ratio) {
    return ratio < 100 ? fmt::format("{:.3g}", ratio) : fmt::format("{:.0f}", ratio);
}

void print_summary(const run::Report& report) {
    const double model_seconds = static_cast<double>(report.steps) * report.dt;
    print(fmt::format("{}: {} after {} ({:.14g} s) of {}", printable(report.output),
                      report.stopped ? "stopped" : results::to_text(report.status), counted(report.steps, "step"),
                      model_seconds, counted(report.neurons, "neuron")));
    std::vector<Row> rows = {
        {"device", fmt::format("{}, {}, {}", printable(report.device), to_text(report.precision),
                               describe_bytes(report.device_bytes))},
        {"set-up", describe_seconds(report.setup_seconds)},
        {"run", fmt::format("{}, {} a step, {} times real time", describe_seconds(report.run_seconds),
                            describe_seconds(step_seconds(report)),
                            describe_ratio(step_seconds(report) > 0 ? report.dt / step_seconds(report) : 0))}};
    if (report.resumed_at > 0) rows.push_back({"resumed", "after " + counted(report.resumed_at, "step")});
    if (report.run_seconds == 0) rows = {{"resumed", "nothing was left to do"}};
    print_table("<<", rows);
    print_metrics(report.metrics);
}

/// `phases` is null unless the run was profiled.
std::vector<Json::Field> run_fields(const run::Report& report, const run::Phases* phases) {
    std::vector<Json::Field> fields = {{"status", results::to_text(report.status)},
                                       {"stopped", report.stopped},
                                       {"output", report.output},
                                       {"device", report.device},
                                       {"precision", to_text(report.precision)},
                                       {"neurons", report.neurons},
                                       {"steps", report.steps},
                                       {"resumed_at", report.resumed_at},
                                       {"dt", report.dt},
                                       {"metrics", to_json(report.metrics)},
                                       {"setup_s", report.setup_seconds},
                                       {"run_s", report.run_seconds},
                                       {"us_per_step", step_seconds(report) * 1e6},
                                       {"device_bytes", report.device_bytes},
                                       {"decoders_solved", report.decoders_solved},
                                       {"decoders_cached", report.decoders_cached},
                                       {"program_cached", report.program_cached},
                                       {"general_steps", report.general_steps}};
    if (report.failure) fields.emplace_back("errors", to_json(report.failure->problems()));
    if (phases != nullptr) add_profile(fields, report, *phases);
    return fields;
}

run::Job single_job(const Arguments& arguments) {
    run::Job job = requested_job(arguments, "step");
    if (job.resume && job.output.empty()) {
        throw Error(Exit::bad_input, "--resume needs -o FILE, the result that it is to continue");
    }
    return job;
}

int execute_run(const Arguments& arguments) {
    run::Phases phases;
    phases.add("start", start_seconds());
    const Cache cache = requested_cache(arguments);
    const run::Report report = run::run_job(single_job(arguments), cache, phases);
    int signal = report.signal;
    std::optional<std::vector<run::Finding>> findings;
    if (arguments.has("--diagnose") && signal == 0) {
        findings = run::diagnose(single_job(arguments), report, cache);
        signal = run::stop_signal();
        if (signal != 0) findings.reset();
    }

    const bool by_member = arguments.text("--profile") == "members";
    if (arguments.has("--json")) {
        std::vector<Json::Field> fields = run_fields(report, arguments.has("--profile") ? &phases : nullptr);
        if (by_member) add_member_profile(fields, report);
        if (findings) fields.emplace_back("diagnosis", to_json(*findings));
        print(Json::object(fields).text());
    } else {
        if (!arguments.has("--quiet")) print_summary(report);
        const std::map<std::string, std::string> notes{
            {"build", fmt::format("decoders: {} solved, {} cached", report.decoders_solved, report.decoders_cached)},
            {"compile", report.program_cached ? "cached" : ""}};
        if (arguments.has("--profile")) print_profile(report, phases, notes);
        if (by_member) print_member_profile(report);
        if (arguments.has("--profile") && !by_member) print("--profile=members shows what each member costs.");
        if (findings) print_diagnosis(*findings);
    }
    if (report.failure) {
        print_error(report.failure->what());
        return static_cast<int>(report.failure->code());
    }
    return signal != 0 ? run::signal_exit_base + signal : 0;
}

}  // namespace

Command run_command() {
    return {
        "run", "Simulates a model and writes a result file",
        with_model_options({
            {"-o,--output", "FILE", "The result; by default the first free one of MODEL.h5, MODEL-2.h5, ..."},
            {"--force", "", "Replaces FILE if it exists"},
            {"--resume", "", "Continues FILE from its checkpoint, or starts it if it is missing"},
            checkpoint_period_option(),
            keep_checkpoint_option(),
            {"--save-build", "", "Also stores the encoders, gains, biases and weights"},
            device_option(),
            {"--profile", "",
             "Times each phase and kernel; =members adds each member, =split launches each group alone", true},
            {"--diagnose", "", "Names the ensembles that leave their radius, fall silent, saturate or decode badly"},
            json_option(),
            {"-q,--quiet", "", "No progress bar or summary"},
        }),
        "  nefsim run models/lorenz.json --profile\n"
        "  nefsim run model.json -t 10 --set tau=0.05 -o slow.h5\n"
        "  nefsim run model.json -t 86400 -o day.h5 --resume\n"
        "  nefsim run model.json --load trained.h5 --no-learning --metrics-only",
        execute_run};
}

}  // namespace nefsim::app
