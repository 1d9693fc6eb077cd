#pragma once
#include <algorithm>
#include <bit>

#include "ir/checker.hpp"

namespace nefsim::ir {

/// One pass of Stockham's fast Fourier transform: joins `radix` transforms of length `span` into one, throughout the
/// input. Passes whose spans rise from 1 transform all of it. Real parts come first, and then the imaginary ones.
struct FourierPass {
    static constexpr const char* kind = "FourierPass";
    static constexpr std::uint32_t fewest_butterflies = 32;  // so that they fill whole packs
    std::uint32_t radix = 2, span = 1;
    Input input;
    Input factor;  // if it has a size, the pass takes the complex conjugate of input * factor
    Output output;
    NEFSIM_FIELDS(radix, span, input, factor, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(std::has_single_bit(input.size) && std::has_single_bit(span) && std::has_single_bit(radix) &&
                          radix <= 8 && 2ULL * radix * std::max(span, fewest_butterflies) <= input.size,
                      "has sizes that are no fitting powers of two");
        check.require(factor.size == 0 || factor.size == input.size, "has a factor of the wrong size");
        check.output(output, input.size);
    }
};

}  // namespace nefsim::ir
