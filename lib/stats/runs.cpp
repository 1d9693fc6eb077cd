#include "stats/runs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/header.hpp"
#include "results/sweep_reader.hpp"
#include "support/counts.hpp"
#include "support/memory.hpp"
#include "support/suggest.hpp"

namespace nefsim::stats {
namespace {

/// Runs of different lengths have the one sample of a metric in different rows.
void read_values(const results::SweepReader& sweep, Metric& metric) {
    const results::Layout& layout = sweep.layout();
    const std::size_t probe = layout.probe_named(metric.name);
    const std::size_t stored = layout.probes[probe].times.size() * metric.width;
    const std::size_t at_once = results::Metric::most_values / std::max<std::size_t>(stored, 1) + 1;
    metric.values.assign(layout.runs() * metric.columns, NAN);
    for (std::size_t first = 0; first < layout.runs(); first += at_once) {
        const std::vector<double> values = sweep.values(probe, first, std::min(at_once, layout.runs() - first));
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (!std::isnan(values[i]))
                metric.values[(first + i / stored) * metric.columns + i % metric.columns] = values[i];
        }
    }
}

}  // namespace

std::string Metric::index_text(std::size_t column) const { return is_single() ? "" : fmt::format("[{}]", column); }

std::string Metric::label_text(std::size_t column) const {
    if (labels.empty()) return index_text(column);
    return fmt::format("{}[{}]", has_parts ? index_text(column / width) : "", labels[column % width]);
}

const results::KeyColumn* Runs::find_key(const std::string& name) const {
    auto found = std::ranges::find(keys, name, &results::KeyColumn::name);
    if (found == keys.end())
        found = std::ranges::find(keys, results::short_key(name),
                                  [](const auto& key) { return results::short_key(key.name); });
    return found == keys.end() ? nullptr : &*found;
}

const Metric* Runs::find_metric(const std::string& name) const {
    const auto found = std::ranges::find(metrics, name, &Metric::name);
    return found == metrics.end() ? nullptr : &*found;
}

const results::KeyColumn& Runs::key(const std::string& name, const char* option) const {
    if (const results::KeyColumn* found = find_key(name)) return *found;
    std::vector<std::string> names;
    for (const results::KeyColumn& key : keys) names.push_back(key.name);
    throw Error(Exit::bad_input,
                fmt::format("{} is '{}', but the sweep has no such key{}\nits keys: {}", option, name,
                            did_you_mean(name, names), names.empty() ? "none" : first_names(names, 20)));
}

std::vector<Metric> metrics_of(const results::Layout& layout) {
    std::vector<Metric> metrics;
    for (const results::ProbeLayout& probe : layout.probes) {
        const bool has_parts = probe.kind == results::ProbeKind::metric_in_parts;
        const std::size_t width = element_count(probe.sample_shape);
        const std::size_t columns = has_parts ? probe.times.size() * width : width;
        if ((!has_parts && probe.kind != results::ProbeKind::metric) || columns > results::Metric::most_values)
            continue;
        std::vector<std::string> labels = layout.meaning_of(probe.name).labels;
        if (labels.size() != width) labels.clear();
        metrics.push_back({probe.name, std::move(labels), width, columns, has_parts});
    }
    return metrics;
}

Runs read_runs(const results::SweepReader& sweep, const std::function<bool(const Metric&)>& wanted) {
    Runs runs{sweep.sweep().keys, sweep.outcomes(), metrics_of(sweep.layout())};
    runs.has_stop = results::sets_top_key(sweep.layout().model, "stop") ||
                    std::ranges::any_of(runs.outcomes, &results::RunOutcome::stopped);
    if (wanted) std::erase_if(runs.metrics, std::not_fn(wanted));
    double values = 0;
    for (const Metric& metric : runs.metrics) values += static_cast<double>(metric.columns * runs.size());
    require_memory(
        values * sizeof(double), {}, [&] { return fmt::format("reading the metrics of '{}'", sweep.path()); },
        "choose some with --probe");
    for (Metric& metric : runs.metrics) read_values(sweep, metric);
    return runs;
}

bool is_number(const results::KeyColumn& key) {
    return key.kind != results::KeyColumn::Kind::text && key.numbers.rank() == 1;
}

bool is_repetition(const results::KeyColumn& key) {
    return key.name == "seed" || key.name == "noise_seed" || key.name == "subject" || key.name == "trial";
}

}  // namespace nefsim::stats
