#pragma once
#include "results/skeleton.hpp"
#include "results/sweep/layout.hpp"

namespace nefsim::results {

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
Addition sweep_skeleton(const Layout& common, const SweepLayout& sweep, SweepOffsets& offsets);

}  // namespace nefsim::results
