#include "results/read/extent.hpp"

#include "results/read/cursor.hpp"

namespace nefsim::results {

Extent measure(const Result& result, const StoredProbe& probe, std::span<const std::size_t> slots) {
    Extent extent;
    if (probe.has_events()) {
        for (EventCursor event(result, probe, slots); event.next();) {
            extent.times.add(event.time());
            extent.values.add(event.neuron());
        }
        return extent;
    }
    for (SampleCursor sample(result, probe, slots); sample.next();) {
        extent.times.add(sample.time());
        for (const double value : sample.values()) extent.values.add(value);
    }
    return extent;
}

std::vector<Metric> read_metrics(const Result& result) {
    std::vector<Metric> metrics;
    for (const StoredProbe& probe : result.probes()) {
        const bool has_parts = probe.meaning.kind == ProbeKind::metric_in_parts;
        if (!has_parts && probe.meaning.kind != ProbeKind::metric) continue;
        Metric& metric = metrics.emplace_back(Metric{probe.name, has_parts, probe.width()});
        for (SampleCursor sample(result, probe, result.slots()); sample.next();) {
            ++metric.samples;
            if (!metric.has_values()) continue;
            metric.values.insert(metric.values.end(), sample.values().begin(), sample.values().end());
        }
        if (!metric.has_values()) metric.values.clear();
    }
    return metrics;
}

}  // namespace nefsim::results
