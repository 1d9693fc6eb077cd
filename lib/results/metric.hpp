#pragma once
#include <string>
#include <vector>

namespace nefsim::results {

/// The samples of a probe with `reduce`.
struct Metric {
    /// A metric with more values than this is only in the result file, so that memory stays flat.
    static constexpr std::size_t most_values = 100'000;

    std::string name;
    bool has_parts = false;  // it has `every`
    std::size_t width = 0;   // values in one sample
    std::size_t samples = 0;
    std::vector<double> values;  // of all samples, or of none

    bool has_values() const { return samples * width <= most_values; }
};

}  // namespace nefsim::results
