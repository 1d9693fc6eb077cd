#include "sweep/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/csv.hpp"
#include "results/metric.hpp"
#include "results/sweep_reader.hpp"
#include "support/output_file.hpp"

namespace nefsim::sweep {
namespace {

using results::csv_cell;
using results::KeyColumn;
using Kind = results::ProbeKind;

struct MetricColumns {
    std::size_t probe = 0;
    std::size_t count = 0;
    std::size_t stored = 0;      // values of one run in the file
    std::vector<double> values;  // of some runs

    /// Runs of different lengths have their one sample in different rows.
    double value(std::size_t run, std::size_t column) const {
        for (std::size_t i = column; i < stored; i += count) {
            if (!std::isnan(values[run * stored + i])) return values[run * stored + i];
        }
        return NAN;
    }
};

class Summary {
public:
    explicit Summary(const std::string& result) : reader_(result), layout_(reader_.layout()) {
        add_header();
        std::size_t widest = 1;
        for (const MetricColumns& metric : metrics_) widest = std::max(widest, metric.stored);
        const std::size_t at_once = results::Metric::most_values / widest + 1;
        for (std::size_t first = 0; first < layout_.runs(); first += at_once) {
            const std::size_t count = std::min(at_once, layout_.runs() - first);
            for (MetricColumns& metric : metrics_) metric.values = reader_.values(metric.probe, first, count);
            for (std::size_t i = 0; i < count; ++i) add_row(first + i, i);
        }
    }

    const std::string& text() const { return text_; }

private:
    void add_name(const std::string& name, const char* prefix) { text_ += ',' + names_.cell(name, prefix); }

    void add_header() {
        text_ = "run";
        for (const KeyColumn& key : reader_.sweep().keys) add_name(key.name, "parameters.");
        text_ += ",status,steps,stopped";
        for (std::size_t i = 0; i < layout_.probes.size(); ++i) {
            const results::ProbeLayout& probe = layout_.probes[i];
            const std::size_t width = element_count(probe.sample_shape);
            const std::size_t count = probe.kind == Kind::metric ? width : probe.times.size() * width;
            if (probe.kind == Kind::samples || probe.kind == Kind::events || count > results::Metric::most_values)
                continue;
            metrics_.push_back({i, count, probe.times.size() * width});
            const bool is_single = probe.kind == Kind::metric && count == 1;
            for (std::size_t j = 0; j < count; ++j)
                add_name(is_single ? probe.name : fmt::format("{}[{}]", probe.name, j), "probes.");
        }
        text_ += '\n';
    }

    void add_row(std::size_t slot, std::size_t among_read) {
        const auto out = std::back_inserter(text_);
        const results::RunOutcome& outcome = reader_.outcomes()[slot];
        fmt::format_to(out, "{}", layout_.first_run() + slot);
        for (const KeyColumn& key : reader_.sweep().keys) text_ += ',' + csv_cell(key.text(slot));
        fmt::format_to(out, ",{},{},{:d}", to_text(outcome.status), outcome.steps, outcome.stopped);
        for (const MetricColumns& metric : metrics_) {
            for (std::size_t column = 0; column < metric.count; ++column) {
                text_ += ',';
                if (const double value = metric.value(among_read, column); !std::isnan(value))
                    fmt::format_to(out, "{}", value);
            }
        }
        text_ += '\n';
    }

    results::SweepReader reader_;
    const results::Layout& layout_;
    results::ColumnNames names_{{"run", "status", "steps", "stopped"}};
    std::vector<MetricColumns> metrics_;
    std::string text_;
};

}  // namespace

void check_summary_path(const std::string& path, const std::vector<std::string>& in_use, bool force) {
    const std::string header = first_line(path, 1 << 20);
    check_output_path(path, {"--summary", "a summary", in_use, force},
                      header.starts_with("run,") && header.find(",status,steps,stopped") != std::string::npos);
}

void write_summary(const std::string& result, const std::string& path) {
    check_summary_path(path, {result}, true);  // a default name is not known beforehand
    write_file(path, Summary(result).text());
}

}  // namespace nefsim::sweep
