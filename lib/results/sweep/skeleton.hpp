#pragma once
#include <array>

#include "results/skeleton.hpp"
#include "results/sweep/layout.hpp"

namespace nefsim::results {

/// The attribute "kind" of a probe's group, for each `SweepProbe::Kind`.
inline constexpr std::array probe_kinds{"samples", "metric", "metric in parts", "events"};

/// Where in the file each thing lies that is written after it was laid out, in bytes.
struct SweepOffsets {
    struct Events {
        std::uint64_t times = 0, neurons = 0, runs = 0;
    };
    std::uint64_t status = 0, steps = 0, stopped = 0;  // columns of `status_width` characters, int64 and uint8
    std::vector<std::uint64_t> values;                 // of each probe and then of each array
    std::vector<Events> events;                        // by probe
};

/// Lays out all that `sweep` describes, and leaves the places in `offsets`. Both must outlive the result.
Addition sweep_skeleton(const SweepLayout& sweep, Precision precision, SweepOffsets& offsets);

}  // namespace nefsim::results
