#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// A function of t and the input that the host calls once in each step.
struct HostCall {
    static constexpr const char* kind = "HostCall";
    std::uint32_t function = 0;  // its place among those given to the simulator; also orders independent calls
    bool ahead = false;          // a pure function of t alone, which may be called a block early
    Input input;
    Output output;
    NEFSIM_FIELDS(function, ahead, input, output)

    static bool has_effects() { return true; }
    void check(const Checker& check) const {
        check.require(!ahead || input.size == 0, "runs ahead of its input");
        check.output(output, check.size_of(output));
    }
};

}  // namespace nefsim::ir
