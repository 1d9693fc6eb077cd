#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "app/options.hpp"
#include "app/output.hpp"
#include "app/profile_report.hpp"
#include "app/stats_report.hpp"
#include "app/sweep_options.hpp"
#include "app/sweep_report.hpp"
#include "support/counts.hpp"
#include "sweep/slurm.hpp"
#include "sweep/summary.hpp"

namespace nefsim::app {
namespace {

void check_combinations(const Arguments& arguments) {
    refuse_if(!arguments.has("--vary") && !arguments.has("--table") && !arguments.has("--subjects") &&
                  !arguments.has("--trials"),
              "a sweep needs --vary or --table, or --subjects or --trials\n"
              "for instance --vary tau=0.05,0.1 --subjects 20; 'nefsim run' makes a single run");
    refuse_if(arguments.has("--slurm") && arguments.has("--shard"),
              "--slurm makes the shards itself\nleave out --shard");
    refuse_if(!arguments.has("--slurm") && (arguments.has("--wait") || arguments.has("--sbatch")),
              "--wait and --sbatch need --slurm N");
}

void read_shard(const std::string& text, sweep::Job& job) {
    const char* end = text.data() + text.size();
    const auto index = std::from_chars(text.data(), end, job.shard);
    const bool has_index = index.ec == std::errc() && index.ptr != end && *index.ptr == '/';
    const auto count = std::from_chars(has_index ? index.ptr + 1 : end, end, job.shards);
    if (count.ec != std::errc() || count.ptr != end || job.shard >= job.shards || job.shards > sweep::most_runs) {
        throw Error(Exit::bad_input,
                    fmt::format("--shard is '{}', but must be I/N with I from 0 to N - 1, such as 0/4", text));
    }
}

std::vector<std::string> task_arguments(const Arguments& arguments) {
    std::vector<std::string> words{"sweep"};
    for (const Option& option : sweep_options()) {
        const std::string name = last_name(option);
        if (!name.starts_with('-')) continue;
        for (const std::string& value : arguments.all(name))
            words.push_back(value.empty() ? name : fmt::format("{}={}", name, value));
    }
    words.push_back(arguments.text("MODEL"));
    return words;
}

int submit(const Arguments& arguments, const sweep::Job& job, const Cache& cache) {
    const sweep::SlurmRequest request{.shards = arguments.whole("--slurm", 1, sweep::most_runs).value_or(1),
                                      .sweep_arguments = task_arguments(arguments),
                                      .sbatch_options = arguments.all("--sbatch"),
                                      .summary = arguments.text("--summary"),
                                      .wait = arguments.has("--wait")};
    const bool talks = !arguments.has("--quiet") && !arguments.has("--json");
    const sweep::Submission done = sweep::submit_to_slurm(job, request, cache, [&](const sweep::Submission& queued) {
        if (!talks) return;
        print(fmt::format("Submitted {} as job {}, in {}. They{} go to {}", counted(queued.runs, "run"),
                          queued.array_job, counted(queued.shards, "shard"), queued.holds_logs ? " and their logs" : "",
                          printable(queued.folder)));
    });
    if (done.array_job.empty() && !request.summary.empty()) sweep::write_summary(done.output, request.summary);
    if (arguments.has("--json")) {
        std::vector<Json::Field> fields = {{"status", "submitted"}, {"output", done.output}, {"runs", done.runs}};
        if (done.tally) fields = sweep_fields(done.output, *done.tally);
        fields.insert(fields.end(),
                      {{"shards", done.shards}, {"array_job", done.array_job}, {"merge_job", done.merge_job}});
        print(Json::object(fields).text());
    } else if (talks) {
        print(done.tally ? describe_sweep(done.output, *done.tally)
                         : fmt::format("Job {} will merge them into {}", done.merge_job, printable(done.output)));
        if (done.tally) print_brief_statistics(done.output);
    }
    return done.tally ? sweep_exit_code(*done.tally) : 0;
}

double step_seconds(const sweep::Report& report) {
    return report.simulated_steps == 0 ? 0 : report.run_seconds / static_cast<double>(report.simulated_steps);
}

void print_summary(const sweep::Report& report) {
    print(describe_sweep(report.output, report.tally));
    const std::uint64_t simulated = report.tally.runs - report.tally.pending() - report.resumed;
    std::vector<Row> rows = {{"device", fmt::format("{}, {}", printable(report.device), to_text(report.precision))}};
    if (report.resumed > 0) rows.push_back({"kept", counted(report.resumed, "run") + " that had ended before"});
    if (report.continued > 0) rows.push_back({"continued", counted(report.continued, "run") + " from the checkpoint"});
    if (simulated > 0) {
        rows.push_back({"set-up", describe_seconds(report.setup_seconds)});
        rows.push_back({"run", fmt::format("{}, {} a run, in {} {}", describe_seconds(report.run_seconds),
                                           describe_seconds(report.run_seconds / static_cast<double>(simulated)),
                                           describe_count(report.batches), report.batches == 1 ? "batch" : "batches")});
    }
    print_table("<<", rows);
    if (report.tally.pending() == 0) print_brief_statistics(report.output);
}

void print_report(const Arguments& arguments, const sweep::Report& report, const run::Phases& phases) {
    std::vector<Problem> errors;
    for (const auto& [run, problems] : report.failures) errors.insert(errors.end(), problems.begin(), problems.end());
    if (arguments.has("--json")) {
        std::vector<Json::Field> fields = sweep_fields(report.output, report.tally);
        fields.insert(fields.end(), {{"resumed", report.resumed},
                                     {"continued", report.continued},
                                     {"batches", report.batches},
                                     {"device", report.device},
                                     {"precision", to_text(report.precision)},
                                     {"neurons", report.neurons},
                                     {"setup_s", report.setup_seconds},
                                     {"run_s", report.run_seconds},
                                     {"us_per_step", step_seconds(report) * 1e6}});
        if (!errors.empty()) fields.emplace_back("errors", to_json(errors));
        if (arguments.has("--profile")) add_profile(fields, report, phases);
        print(Json::object(fields).text());
    } else {
        if (!arguments.has("--quiet")) print_summary(report);
        if (arguments.has("--profile")) print_profile(report, phases);
    }
    for (const Problem& problem : errors) print_error(to_text(problem));
}

int execute_sweep(const Arguments& arguments) {
    run::Phases phases;
    check_combinations(arguments);
    sweep::Job job = sweep_job(arguments);
    if (arguments.has("--shard")) read_shard(arguments.text("--shard"), job);
    check_summary(arguments, job);
    const Cache cache = requested_cache(arguments);
    if (arguments.has("--slurm")) return submit(arguments, job, cache);

    const sweep::Report report = sweep::run_sweep(job, cache, phases);
    job.progress = nullptr;  // erases the bar
    if (arguments.has("--summary")) sweep::write_summary(report.output, arguments.text("--summary"));
    print_report(arguments, report, phases);
    const int code = sweep_exit_code(report.tally);
    if (!report.failure) return code;
    print_error(report.failure->what());
    return static_cast<int>(report.failure->code());
}

}  // namespace

Command sweep_command() {
    std::vector<Option> options = with_output_options(sweep_options());
    options.insert(options.end(),
                   {
                       {"--shard", "I/N", "Only the I-th of N parts, from 0; 'nefsim merge' joins them"},
                       {"--slurm", "N", "Submits N shards as a Slurm job array, and their merge"},
                       {"--sbatch", "ARG", "An option for sbatch, as in --sbatch=--gres=gpu:1; repeatable"},
                       {"--wait", "", "Waits for Slurm, and exits with the sweep's status"},
                   });
    return {"sweep", "Makes many runs of a model, into one result file", options,
            "  nefsim sweep model.json --vary tau=0.05,0.1 --subjects 20 --trials 50 --summary runs.csv\n"
            "  nefsim sweep model.json --table trials.csv --metrics-only -o trials.h5 --resume\n"
            "  nefsim sweep model.json --vary 'seed=range(1e5)' -o all.h5 --slurm 8 --sbatch=--gres=gpu:1",
            execute_sweep};
}

}  // namespace nefsim::app
