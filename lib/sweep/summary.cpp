#include "sweep/summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <set>

#include "results/sweep/reader.hpp"
#include "run/metric.hpp"

namespace nefsim::sweep {
namespace {

using results::KeyColumn;
using Kind = results::SweepProbe::Kind;

std::string csv_cell(const std::string& cell) {
    if (cell.find_first_of(",\"\r\n") == std::string::npos) return cell;
    std::string text = "\"";
    for (const char letter : cell) text.append(letter == '"' ? 2 : 1, letter);
    return text + '"';
}

/// A number, or nested lists of them.
std::string array_text(std::span<const double> values, std::span<const std::size_t> shape) {
    if (shape.empty()) return fmt::format("{}", values[0]);
    std::vector<std::string> items(shape[0]);
    const std::size_t width = values.size() / std::max<std::size_t>(shape[0], 1);
    for (std::size_t i = 0; i < shape[0]; ++i)
        items[i] = array_text(values.subspan(i * width, width), shape.subspan(1));
    return fmt::format("[{}]", fmt::join(items, ", "));
}

std::string key_text(const KeyColumn& key, std::size_t slot) {
    if (key.kind == KeyColumn::Kind::text) return key.texts[slot];
    const std::size_t width = key.numbers.size() / key.numbers.rows();
    return array_text(std::span(key.numbers.values).subspan(slot * width, width),
                      std::span(key.numbers.shape).subspan(1));
}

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
        const std::size_t at_once = run::Metric::most_values / widest + 1;
        for (std::size_t first = 0; first < layout_.runs; first += at_once) {
            const std::size_t count = std::min(at_once, layout_.runs - first);
            for (MetricColumns& metric : metrics_) metric.values = reader_.values(metric.probe, first, count);
            for (std::size_t i = 0; i < count; ++i) add_row(first + i, i);
        }
    }

    const std::string& text() const { return text_; }

private:
    void add_name(std::string name, const char* prefix) {
        while (!names_.insert(name).second) name.insert(0, prefix);
        text_ += ',' + csv_cell(name);
    }

    void add_header() {
        text_ = "run";
        for (const KeyColumn& key : layout_.keys) add_name(key.name, "parameters.");
        text_ += ",status,steps,stopped";
        for (std::size_t i = 0; i < layout_.probes.size(); ++i) {
            const results::SweepProbe& probe = layout_.probes[i];
            const std::size_t width = element_count(probe.sample_shape);
            const std::size_t count = probe.kind == Kind::metric ? width : probe.times.size() * width;
            if (probe.kind == Kind::samples || probe.kind == Kind::events || count > run::Metric::most_values) continue;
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
        fmt::format_to(out, "{}", layout_.first_run + slot);
        for (const KeyColumn& key : layout_.keys) text_ += ',' + csv_cell(key_text(key, slot));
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
    const results::SweepLayout& layout_;
    std::set<std::string> names_{"run", "status", "steps", "stopped"};
    std::vector<MetricColumns> metrics_;
    std::string text_;
};

bool is_empty_or_summary(const std::filesystem::path& path) {
    std::string header;
    std::getline(std::ifstream(path), header);
    return header.empty() || (header.starts_with("run,") && header.find(",status,steps,stopped") != std::string::npos);
}

}  // namespace

void check_summary_path(const std::string& path, const std::vector<std::string>& in_use, bool force) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const auto resolved = [&](const std::string& name) {
        return fs::weakly_canonical(fs::absolute(name, ignored), ignored);
    };
    const fs::path place = resolved(path);
    for (const std::string& other : in_use) {
        if (other.empty() || resolved(other) != place) continue;
        throw Error(Exit::bad_input, fmt::format("--summary would replace '{}'\nchoose another name", other));
    }
    const bool is_folder = fs::is_directory(place, ignored);
    if (is_folder || access(place.parent_path().c_str(), W_OK) != 0) {
        throw Error(Exit::cannot_write,
                    fmt::format("cannot write the summary '{}': {}", path, describe_errno(is_folder ? EISDIR : errno)));
    }
    if (!force && fs::is_regular_file(place, ignored) && !is_empty_or_summary(place)) {
        throw Error(
            Exit::bad_input,
            fmt::format("--summary would replace '{}', which is not a summary\nchoose another name, or add --force",
                        path));
    }
}

void write_summary(const std::string& result, const std::string& path) {
    check_summary_path(path, {result}, true);  // a default name is not known beforehand
    write_file(path, Summary(result).text());
}

}  // namespace nefsim::sweep
