#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// Values that the host may change between two blocks, with no new plan. So no pass looks at them.
struct Parameter {
    static constexpr const char* kind = "Parameter";
    std::string name;
    ArrayPtr values;  // at the start
    Output output;
    NEFSIM_FIELDS(name, values, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(values != nullptr, "has no values");
        check.output(output, values->size());
    }
};

}  // namespace nefsim::ir
