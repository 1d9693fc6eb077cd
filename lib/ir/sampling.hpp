#pragma once
#include <cmath>
#include <compare>
#include <cstdint>
#include <string>

#include "ir/reduction.hpp"
#include "support/array.hpp"
#include "support/fields.hpp"

namespace nefsim::ir {

/// The steps that a probe keeps. Steps count from 1.
struct Sampling {
    double period = 1;        // sample_every / dt, not rounded
    std::uint64_t start = 0;  // the window is start < step <= end
    std::uint64_t end = UINT64_MAX;
    std::uint64_t part_steps = 0;  // a reduction gives one sample for each run of this many steps; 0: one in all
    NEFSIM_FIELDS(period, start, end, part_steps)

    bool keeps(std::uint64_t step) const {
        return start < step && step <= end && (period <= 1 || std::fmod(static_cast<double>(step), period) < 1);
    }
    /// How many of the steps 1 to `step` are kept without a window: one in each period, so floor(step / period).
    /// `fmod` is exact, which a quotient is not.
    std::uint64_t periods_until(std::uint64_t step) const {
        if (period <= 1) return step;
        const auto time = static_cast<double>(step);
        return static_cast<std::uint64_t>(std::round((time - std::fmod(time, period)) / period));
    }
    /// Which sample of a reduction a kept step goes into.
    std::uint64_t part(std::uint64_t step) const { return part_steps == 0 ? 0 : (step - 1 - start) / part_steps; }

    auto operator<=>(const Sampling&) const = default;
};

/// What a probe makes of the values that it sees.
struct Recording {
    std::string name;
    Shape shape;  // of one sample
    Sampling sampling;
    Reduction reduction = Reduction::none;
    double event_height = 0;  // if above 0, each multiple of it is stored as an event
    NEFSIM_FIELDS(name, shape, sampling, reduction, event_height)
};

}  // namespace nefsim::ir
