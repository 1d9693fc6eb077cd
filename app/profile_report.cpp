#include "app/profile_report.hpp"

#include <fmt/format.h>

#include "app/output.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"

namespace nefsim::app {
namespace {

std::string percent(double part, double whole) { return fmt::format("{:.1f}%", whole > 0 ? 100 * part / whole : 0); }

std::string billions_a_second(double amount, double seconds) {
    return seconds > 0 ? fmt::format("{:.2f}", amount / seconds * 1e-9) : "-";
}

}  // namespace

void add_profile(std::vector<Json::Field>& fields, const run::JobReport& report, const run::Phases& phases) {
    std::vector<Json::Field> times;
    for (const auto& [name, seconds] : phases.all()) times.emplace_back(name, seconds);
    std::vector<Json> kernels;
    for (const run::KernelProfile& kernel : report.kernels) {
        kernels.push_back(Json::object({{"name", kernel.name},
                                        {"launches", kernel.launches},
                                        {"seconds", kernel.seconds},
                                        {"flops", kernel.flops},
                                        {"bytes", kernel.bytes},
                                        {"members", run::summarize_members(kernel.members, report.members)}}));
    }
    fields.emplace_back("phases", Json::object(times));
    fields.emplace_back("kernels", Json::list(kernels));
}

void print_profile(const run::JobReport& report, const run::Phases& phases,
                   const std::map<std::string, std::string>& notes) {
    std::vector<Row> rows = {{"phase", "time", "share"}};
    for (const auto& [name, seconds] : phases.all()) {
        Row row = {name, describe_seconds(seconds), percent(seconds, phases.total())};
        if (notes.contains(name)) row.push_back(notes.at(name));
        rows.push_back(row);
    }
    print();
    print_table("<>><", rows);

    double total = 0;
    for (const run::KernelProfile& kernel : report.kernels) total += kernel.seconds;
    rows = {{"kernel", "launches", "time", "share", "GFLOP/s", "GB/s", "members"}};
    for (const run::KernelProfile& kernel : report.kernels) {
        rows.push_back({printable(kernel.name), describe_count(kernel.launches), describe_seconds(kernel.seconds),
                        percent(kernel.seconds, total), billions_a_second(kernel.flops, kernel.seconds),
                        billions_a_second(kernel.bytes, kernel.seconds),
                        run::summarize_members(kernel.members, report.members)});
    }
    print();
    print_table("<>>>>><", rows);
    // The batches of a sweep may have several devices, or one device's cores, at the same time.
    if (total > report.run_seconds) {
        print(fmt::format("\nKernels ran side by side, {:.2f} at a time on average.", total / report.run_seconds));
    } else {
        print(fmt::format("\nKernels took {} of the run.", percent(total, report.run_seconds)));
    }
}

void add_member_profile(std::vector<Json::Field>& fields, const run::Report& report) {
    std::vector<Json> members;
    for (const run::MemberLine& line : run::member_tree(report.members, report.kernels, report.member_figures)) {
        members.push_back(Json::object({{"name", line.name},
                                        {"depth", line.depth},
                                        {"is_network", line.is_network},
                                        {"build_s", line.build_seconds},
                                        {"step_share", line.step_share},
                                        {"device_bytes", line.device_bytes},
                                        {"probe_bytes", line.probe_bytes}}));
    }
    fields.emplace_back("members", Json::list(members));
}

void print_member_profile(const run::Report& report) {
    const auto bytes = [](std::uint64_t count) { return count == 0 ? "-" : describe_bytes(count); };
    std::vector<Row> rows = {{"member", "build", "share of a step", "device memory", "probe data"}};
    for (const run::MemberLine& line : run::member_tree(report.members, report.kernels, report.member_figures)) {
        if (line.step_share + line.build_seconds == 0 && line.device_bytes + line.probe_bytes == 0) continue;
        rows.push_back({std::string(2 * line.depth, ' ') + printable(line.name),
                        line.build_seconds > 0 ? describe_seconds(line.build_seconds) : "-",
                        percent(line.step_share, 1), bytes(line.device_bytes), bytes(line.probe_bytes)});
    }
    print();
    print_table("<>>>>", rows);
}

}  // namespace nefsim::app
