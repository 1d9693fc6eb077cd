#include "sweep/summary.hpp"

#include <fmt/format.h>

#include "results/csv.hpp"
#include "results/sweep_reader.hpp"
#include "stats/runs.hpp"
#include "support/output_file.hpp"

namespace nefsim::sweep {
namespace {

std::string header_of(const stats::Runs& runs) {
    results::ColumnNames names{{"run", "status", "steps", "stopped"}};
    std::string text = "run";
    for (const results::KeyColumn& key : runs.keys) text += ',' + names.cell(key.name, "parameters.");
    text += ",status,steps,stopped";
    for (const stats::Metric& metric : runs.metrics) {
        for (std::size_t i = 0; i < metric.columns; ++i)
            text += ',' + names.cell(metric.name + metric.index_text(i), "probes.");
    }
    return text + '\n';
}

std::string summary_of(const results::SweepReader& sweep) {
    const stats::Runs runs = stats::read_runs(sweep);
    std::string text = header_of(runs);
    const auto out = std::back_inserter(text);
    for (std::size_t slot = 0; slot < runs.size(); ++slot) {
        const results::RunOutcome& outcome = runs.outcomes[slot];
        fmt::format_to(out, "{}", sweep.sweep().first_run + slot);
        for (const results::KeyColumn& key : runs.keys) text += ',' + results::csv_cell(key.text(slot));
        fmt::format_to(out, ",{},{},{:d}", to_text(outcome.status), outcome.steps, outcome.stopped);
        for (const stats::Metric& metric : runs.metrics) {
            for (std::size_t column = 0; column < metric.columns; ++column) {
                text += ',';
                if (const double value = metric.at(slot, column); !std::isnan(value)) fmt::format_to(out, "{}", value);
            }
        }
        text += '\n';
    }
    return text;
}

}  // namespace

void check_summary_path(const std::string& path, const std::vector<std::string>& in_use, bool force) {
    const std::string header = first_line(path, 1 << 20);
    check_output_path(path, {"--summary", "a summary", in_use, force},
                      header.starts_with("run,") && header.find(",status,steps,stopped") != std::string::npos);
}

void write_summary(const std::string& result, const std::string& path) {
    check_summary_path(path, {result}, true);  // a default name is not known beforehand
    write_file(path, summary_of(results::SweepReader(result)));
}

}  // namespace nefsim::sweep
