#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// output = weights * input.
struct MatrixProduct {
    static constexpr const char* kind = "MatrixProduct";
    Weights weights;
    Input input;
    Output output;
    NEFSIM_FIELDS(weights, input, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const { check.product(weights, input.size, output); }
};

}  // namespace nefsim::ir
