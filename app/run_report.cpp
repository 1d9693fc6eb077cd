#include "app/run_report.hpp"

#include <fmt/format.h>

#include "app/metric_report.hpp"
#include "app/output.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"

namespace nefsim::app {
namespace {

double step_seconds(const run::Report& report) {
    const std::uint64_t steps = report.steps - report.resumed_at;
    return steps == 0 ? 0 : report.run_seconds / static_cast<double>(steps);
}

std::string describe_ratio(double ratio) {
    return ratio < 100 ? fmt::format("{:.3g}", ratio) : fmt::format("{:.0f}", ratio);
}

std::string percent(double part, double whole) { return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0); }

std::string billions_a_second(double amount, double seconds) {
    return seconds > 0 ? fmt::format("{:.2f}", amount / seconds * 1e-9) : "-";
}

Profile profile_of(const run::Report& report, const run::Phases& phases) {
    Profile profile{phases, report.kernels, report.members, report.run_seconds};
    profile.notes["build"] =
        fmt::format("decoders: {} solved, {} cached", report.decoders_solved, report.decoders_cached);
    if (report.program_cached) profile.notes["compile"] = "cached";
    return profile;
}

}  // namespace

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

void add_profile(std::vector<Json::Field>& fields, const Profile& profile) {
    std::vector<Json::Field> times;
    for (const auto& [name, seconds] : profile.phases.all()) times.emplace_back(name, seconds);
    std::vector<Json> kernels;
    for (const run::KernelProfile& kernel : profile.kernels) {
        kernels.push_back(Json::object({{"name", kernel.name},
                                        {"launches", kernel.launches},
                                        {"seconds", kernel.seconds},
                                        {"flops", kernel.flops},
                                        {"bytes", kernel.bytes},
                                        {"members", run::summarize_members(kernel.members, profile.members)}}));
    }
    fields.emplace_back("phases", Json::object(times));
    fields.emplace_back("kernels", Json::list(kernels));
}

void print_profile(const Profile& profile) {
    const run::Phases& phases = profile.phases;
    std::vector<Row> rows = {{"phase", "time", "share"}};
    for (const auto& [name, seconds] : phases.all()) {
        Row row = {name, describe_seconds(seconds), percent(seconds, phases.total())};
        if (profile.notes.contains(name)) row.push_back(profile.notes.at(name));
        rows.push_back(row);
    }
    print();
    print_table("<>><", rows);

    double total = 0;
    for (const run::KernelProfile& kernel : profile.kernels) total += kernel.seconds;
    rows = {{"kernel", "launches", "time", "share", "GFLOP/s", "GB/s", "members"}};
    for (const run::KernelProfile& kernel : profile.kernels) {
        rows.push_back({printable(kernel.name), describe_count(kernel.launches), describe_seconds(kernel.seconds),
                        percent(kernel.seconds, total), billions_a_second(kernel.flops, kernel.seconds),
                        billions_a_second(kernel.bytes, kernel.seconds),
                        run::summarize_members(kernel.members, profile.members)});
    }
    print();
    print_table("<>>>>><", rows);
    print(fmt::format("\nKernels took {} of the run.", percent(total, profile.run_seconds)));
}

void print_profile(const run::Report& report, const run::Phases& phases) { print_profile(profile_of(report, phases)); }

Json to_json(const run::Report& report, const run::Phases* phases) {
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
                                       {"program_cached", report.program_cached}};
    if (report.failure) fields.emplace_back("errors", to_json(report.failure->problems()));
    if (phases != nullptr) add_profile(fields, profile_of(report, *phases));
    return Json::object(fields);
}

}  // namespace nefsim::app
