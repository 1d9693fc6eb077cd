#include "run/result_sink.hpp"

#include <algorithm>

#include "run/result_layout.hpp"

namespace nefsim::run {

ResultSink::ResultSink(results::Destination destination, results::Layout layout, const plan::Plan& plan,
                       const std::optional<results::Progress>& progress)
    : writer_(progress ? results::Writer(std::move(destination), std::move(layout), *progress)
                       : results::Writer(std::move(destination), std::move(layout))) {
    if (!progress) writer_.publish();
    for (std::size_t i = 0; i < plan.probes.size(); ++i) {
        const ir::Probe& probe = plan.probes[i].probe;
        places_.push_back(writer_.layout().probe_named(probe.name));
        if (probe.reduction == Reduction::none) continue;
        results::Metric& metric = metrics_[i] = {
            .name = probe.name, .has_parts = probe.sampling.part_steps != 0, .width = element_count(probe.shape)};
        if (progress) metric.samples = progress->rows.at(probe.name);
        if (metric.has_values()) metric.values = results::read_first_rows(writer_.path(), probe.name, metric.samples);
    }
}

void ResultSink::add_rows(std::size_t probe, std::span<const std::byte> rows, std::span<const double> times) {
    const results::Layout& layout = writer_.layout();
    buffer_.add_rows(0, places_[probe], layout.probes[places_[probe]].sample_shape, rows, times);
    const auto found = metrics_.find(probe);
    if (found == metrics_.end()) return;
    results::Metric& metric = found->second;
    metric.samples += times.size();
    if (!metric.has_values()) {
        metric.values.clear();
        return;
    }
    for (std::size_t i = 0; i < times.size() * metric.width; ++i)
        metric.values.push_back(read_real(rows.data(), i, layout.precision));
}

void ResultSink::add_events(std::size_t probe, std::span<const double> times, std::span<const std::uint32_t> neurons) {
    buffer_.add_events(0, places_[probe], times, neurons);
}

void ResultSink::commit(std::uint64_t step) {
    buffer_.set_outcome(0, {.steps = step});
    buffer_.flush();
}

results::Progress ResultSink::secure() {
    writer_.secure();
    return {writer_.outcomes()[0].steps, writer_.rows(0)};
}

void ResultSink::add_learned(const std::vector<plan::Plan::Learned>& matrices) {
    for (const auto& [path, weights] : matrices) buffer_.add_array(0, learned_path(path), weights);
}

void ResultSink::finish(results::Status status, std::uint64_t steps, bool stopped) {
    buffer_.set_outcome(0, results::outcome_of(status, steps, stopped));
    buffer_.flush();
    writer_.finish();
}

std::vector<results::Metric> ResultSink::metrics() const {
    std::vector<results::Metric> metrics;
    for (const auto& [probe, metric] : metrics_) metrics.push_back(metric);
    std::ranges::sort(metrics, {}, &results::Metric::name);
    return metrics;
}

}  // namespace nefsim::run
