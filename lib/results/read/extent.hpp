#pragma once
#include <algorithm>
#include <cmath>
#include <span>

#include "results/metric.hpp"
#include "results/read/result.hpp"

namespace nefsim::results {

/// Of the finite numbers that were added.
struct Range {
    double least = INFINITY, greatest = -INFINITY;
    long double sum = 0;  // which no doubles can overflow
    std::uint64_t count = 0;

    void add(double value) {
        if (!std::isfinite(value)) return;
        least = std::min(least, value);
        greatest = std::max(greatest, value);
        sum += value;
        ++count;
    }
    bool empty() const { return count == 0; }
    double mean() const { return static_cast<double>(sum / static_cast<long double>(count)); }
};

/// What one pass over a probe finds.
struct Extent {
    Range times;   // one for each sample or event
    Range values;  // for events, the neurons
};

Extent measure(const Result& result, const StoredProbe& probe, std::span<const std::size_t> slots);

/// The selected probes with `reduce`. For a result that `is_one_run`.
std::vector<Metric> read_metrics(const Result& result);

}  // namespace nefsim::results
