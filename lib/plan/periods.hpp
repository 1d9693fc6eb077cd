#pragma once
#include <cmath>
#include <cstdint>

namespace nefsim::plan {

/// How many of the steps 1 to `step` a probe without a window keeps. It keeps one in each period, so this is
/// floor(step / period). `fmod` is exact, which a quotient is not.
inline std::uint64_t periods_until(double period, std::uint64_t step) {
    if (period <= 1) return step;
    const auto time = static_cast<double>(step);
    return static_cast<std::uint64_t>(std::round((time - std::fmod(time, period)) / period));
}

}  // namespace nefsim::plan
