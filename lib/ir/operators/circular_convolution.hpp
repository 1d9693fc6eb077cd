#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// output[i] = the sum over k of left[k] * right[(i - k) modulo the size].
struct CircularConvolution {
    static constexpr const char* kind = "CircularConvolution";
    Input left;
    Input right;  // its lowering gives it twice in a row
    Output output;
    NEFSIM_FIELDS(left, right, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(right.size == left.size || right.size == 2 * left.size, "has inputs of different sizes");
        check.output_in_parts(output, left.size);
    }
};

}  // namespace nefsim::ir
