#pragma once
#include "ir/checker.hpp"
#include "support/rounding.hpp"

namespace nefsim::ir {

/// Lists the values that are not 0, so that several readers need not each look at all. Each `segment` of the input has
/// `stride` values of the output: how many it lists, and for each its place in the segment and its value.
struct SpikeList {
    static constexpr const char* kind = "SpikeList";
    static constexpr std::uint32_t segment = 256, stride = 2 * segment + 16;
    Input input;
    Output output;
    NEFSIM_FIELDS(input, output)

    static std::uint32_t size_for(std::uint32_t values) { return divide_up(values, segment) * stride; }
    static bool has_effects() { return false; }
    void check(const Checker& check) const { check.output(output, size_for(input.size)); }
};

}  // namespace nefsim::ir
