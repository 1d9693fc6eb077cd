#pragma once
#include <algorithm>

#include "ir/checker.hpp"

namespace nefsim::ir {

/// A Poisson number of spikes of the height 1 / dt. It depends on the seed, the step and the element alone.
struct PoissonSpikes {
    static constexpr const char* kind = "PoissonSpikes";
    static constexpr double largest_mean = 1e4;
    ArrayPtr means;  // in a step: one for all, or one for each
    std::uint32_t seed = 0;
    Output output;
    NEFSIM_FIELDS(means, seed, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(means && (means->size() == 1 || means->size() == check.size_of(output)) &&
                          std::ranges::all_of(means->values, [](double x) { return x >= 0 && x <= largest_mean; }),
                      "lacks a mean for each output");
        check.output(output, check.size_of(output), Type::spikes);
    }
};

}  // namespace nefsim::ir
