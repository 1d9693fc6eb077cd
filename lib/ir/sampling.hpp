#pragma once
#include <cmath>
#include <compare>
#include <cstdint>

#include "types/reduction.hpp"

namespace nefsim::ir {

/// The steps that a probe keeps. Steps count from 1.
struct Sampling {
    double period = 1;        // sample_every / dt, not rounded
    std::uint64_t start = 0;  // the window is start < step <= end
    std::uint64_t end = UINT64_MAX;
    std::uint64_t part_steps = 0;  // a reduction gives one sample for each run of this many steps; 0: one in all

    bool keeps(std::uint64_t step) const {
        return start < step && step <= end && (period <= 1 || std::fmod(static_cast<double>(step), period) < 1);
    }
    /// Which sample of a reduction a kept step goes into.
    std::uint64_t part(std::uint64_t step) const { return part_steps == 0 ? 0 : (step - 1 - start) / part_steps; }

    auto operator<=>(const Sampling&) const = default;
};

}  // namespace nefsim::ir
