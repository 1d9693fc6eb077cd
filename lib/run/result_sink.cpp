#include "run/result_sink.hpp"

#include <algorithm>

#include "run/result_layout.hpp"

namespace nefsim::run {
namespace {

template <class Real>
void append_reals(std::span<const std::byte> bytes, std::vector<double>& values) {
    const auto* reals = reinterpret_cast<const Real*>(bytes.data());
    values.insert(values.end(), reals, reals + bytes.size() / sizeof(Real));
}

}  // namespace

std::map<ResultSink::LearnedKey, std::size_t> ResultSink::places_of(
    const std::vector<results::LearnedLayout>& learned) {
    std::map<LearnedKey, std::size_t> places;
    for (std::size_t i = 0; i < learned.size(); ++i) places[{learned[i].name.kind, learned[i].name.name}] = i;
    return places;
}

ResultSink::ResultSink(results::Destination destination, results::Layout layout, const plan::Plan& plan,
                       const std::optional<results::Progress>& progress)
    : learned_places_(places_of(layout.learned)),
      is_float32_(plan.options.precision == Precision::float32),
      writer_(progress ? results::Writer(std::move(destination), std::move(layout), *progress)
                       : results::Writer(std::move(destination), std::move(layout))) {
    for (std::size_t i = 0; i < plan.probes.size(); ++i) {
        const ir::Probe& probe = plan.probes[i].probe;
        if (probe.reduction == Reduction::none) continue;
        results::Metric& metric = metrics_[i] = {
            .name = probe.name, .has_parts = probe.sampling.part_steps != 0, .width = element_count(probe.shape)};
        if (progress) metric.samples = progress->rows.at(probe.name);
        if (metric.has_values()) metric.values = results::read_first_rows(writer_.path(), probe.name, metric.samples);
    }
}

void ResultSink::add_rows(std::size_t probe, std::span<const std::byte> rows, std::span<const double> times) {
    writer_.append_rows(probe, rows.data(), times);
    const auto found = metrics_.find(probe);
    if (found == metrics_.end()) return;
    results::Metric& metric = found->second;
    metric.samples += times.size();
    if (!metric.has_values()) {
        metric.values.clear();
    } else if (is_float32_) {
        append_reals<float>(rows, metric.values);
    } else {
        append_reals<double>(rows, metric.values);
    }
}

void ResultSink::add_events(std::size_t probe, std::span<const double> times, std::span<const std::uint32_t> neurons) {
    writer_.append_events(probe, times, neurons);
}

void ResultSink::commit(std::uint64_t step) { writer_.commit(step); }

void ResultSink::add_learned(const std::vector<plan::Plan::Learned>& matrices) {
    for (const auto& [path, weights] : matrices) {
        const results::LearnedName name = learned_name(path);
        const std::size_t place = learned_places_.at({name.kind, name.name});
        if (is_float32_) {
            writer_.write_learned(place, std::vector<float>(weights.values.begin(), weights.values.end()).data());
        } else {
            writer_.write_learned(place, weights.values.data());
        }
    }
}

void ResultSink::finish(results::Status status, std::uint64_t steps, bool stopped) {
    writer_.finish(status, steps, stopped);
}

std::vector<results::Metric> ResultSink::metrics() const {
    std::vector<results::Metric> metrics;
    for (const auto& [probe, metric] : metrics_) metrics.push_back(metric);
    std::ranges::sort(metrics, {}, &results::Metric::name);
    return metrics;
}

}  // namespace nefsim::run
