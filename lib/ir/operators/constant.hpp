#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// The same values in every step, which passes may fold into their readers. It is never read with a delay.
struct Constant {
    static constexpr const char* kind = "Constant";
    ArrayPtr values;
    Output output;
    NEFSIM_FIELDS(values, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(values != nullptr, "has no values");
        check.output(output, values->size());
    }
};

}  // namespace nefsim::ir
