#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// Gives its input a name, as a pass-through node does.
struct Sum {
    static constexpr const char* kind = "Sum";
    static constexpr bool reads_fixed_point = true;
    Input input;
    Output output;
    NEFSIM_FIELDS(input, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const { check.same_values(input, output); }
};

}  // namespace nefsim::ir
