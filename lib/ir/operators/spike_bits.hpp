#pragma once
#include "ir/checker.hpp"
#include "support/rounding.hpp"

namespace nefsim::ir {

/// Sets a bit for each value that is not 0. The output has 32-bit words side by side, and no reals.
struct SpikeBits {
    static constexpr const char* kind = "SpikeBits";
    Input input;
    Output output;
    NEFSIM_FIELDS(input, output)

    static std::uint32_t size_for(std::uint32_t values) { return divide_up(values, 32); }
    static bool has_effects() { return false; }
    void check(const Checker& check) const { check.output(output, size_for(input.size)); }
};

}  // namespace nefsim::ir
