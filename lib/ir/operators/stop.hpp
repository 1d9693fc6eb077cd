#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// Ends the run after the first step in which its input, one value, is not 0.
struct Stop {
    static constexpr const char* kind = "Stop";
    Input input;
    NEFSIM_FIELDS(input)

    static bool has_effects() { return true; }
    void check(const Checker& check) const { check.require(input.size == 1, "needs one value"); }
};

}  // namespace nefsim::ir
