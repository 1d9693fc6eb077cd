#pragma once
#include <algorithm>

#include "ir/checker.hpp"

namespace nefsim::ir {

/// Given spikes of the height 1 / dt, in any order.
struct SpikeTrain {
    static constexpr const char* kind = "SpikeTrain";
    std::vector<std::uint64_t> steps;
    std::vector<std::uint32_t> elements;
    Output output;
    NEFSIM_FIELDS(steps, elements, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(
            steps.size() == elements.size() && (elements.empty() || std::ranges::max(elements) < check.size_of(output)),
            "has a spike without an output");
        check.output(output, check.size_of(output), Type::spikes);
    }
};

}  // namespace nefsim::ir
