#pragma once
#include "ir/checker.hpp"
#include "ir/sampling.hpp"
#include "ir/wiring.hpp"

namespace nefsim::ir {

/// Hands its input to the host.
struct Probe {
    static constexpr const char* kind = "Probe";
    Recording recording;
    Input input;
    bool stored = true;  // false if the command line left it out; it still keeps its sources alive
    BitRange spikes;
    NEFSIM_FIELDS(recording, input, stored, spikes)

    static bool has_effects() { return true; }
    void check(const Checker& check) const {
        check.require(element_count(recording.shape) == input.size, "has a shape that differs from its input");
    }
};

}  // namespace nefsim::ir
