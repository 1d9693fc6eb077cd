#pragma once
#include <algorithm>

#include "ir/checker.hpp"

namespace nefsim::ir {

/// output = weights * input, for weights with a pattern.
struct SparseProduct {
    static constexpr const char* kind = "SparseProduct";
    Weights weights;
    Input input;
    Output output;
    Input listed;  // if it has a size: the start of a SpikeList of the input
    NEFSIM_FIELDS(weights, input, output, listed)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(weights && weights.pattern && !weights.pattern->row_starts.empty(), "has no weights");
        const auto& [starts, columns] = *weights.pattern;
        check.output(output, starts.size() - 1, Type::fixed_point);
        check.require(starts.front() == 0 && std::ranges::is_sorted(starts) && starts.back() == columns.size() &&
                          weights.size() == columns.size(),
                      "has rows that do not match its entries");
        check.require(columns.empty() || std::ranges::max(columns) < input.size, "has a column beyond its input");
    }
};

}  // namespace nefsim::ir
