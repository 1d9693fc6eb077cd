#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// A part of another operator's work that needs a phase of its own. That operator's lowering makes it and runs it.
struct Chore {
    static constexpr const char* kind = "Chore";
    std::uint32_t owner = 0;
    std::uint32_t job = 0;  // in the owner's terms
    std::vector<Input> inputs;
    Output output;
    NEFSIM_FIELDS(owner, job, inputs, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const { check.output(output, check.size_of(output)); }
};

}  // namespace nefsim::ir
