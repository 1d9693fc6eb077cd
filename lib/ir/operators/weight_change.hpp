#pragma once
#include "ir/operators/learned_product.hpp"

namespace nefsim::ir {

/// A rule's change as a signal of rows x columns values. It exists only for probes.
struct WeightChange {
    static constexpr const char* kind = "WeightChange";
    std::uint32_t rows = 0, columns = 0;
    Rule rule;
    Input weights;
    Output output;
    NEFSIM_FIELDS(rows, columns, rule, weights, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(weights.size == std::size_t{rows} * columns, "reads weights of the wrong size");
        check.output(output, weights.size);
        rule.check(check, rows, columns);
    }
};

}  // namespace nefsim::ir
