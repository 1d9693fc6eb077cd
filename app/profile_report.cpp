#include "app/profile_report.hpp"

#include <fmt/format.h>

#include "app/output.hpp"
#include "support/counts.hpp"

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
    print(fmt::format("\nKernels took {} of the run.", percent(total, report.run_seconds)));
}

}  // namespace nefsim::app
