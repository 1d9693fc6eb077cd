#pragma once
#include <array>
#include <cstdint>
#include <string_view>

namespace nefsim {

/// How a metric makes one sample of many.
enum class Reduction : std::uint8_t { none, mean, sum, min, max, rms, last, deviation };

/// In the order of the values, as models and checkpoints spell them.
constexpr auto names_of(Reduction /*any*/) {
    return std::to_array<std::string_view>({"none", "mean", "sum", "min", "max", "rms", "last", "std"});
}

}  // namespace nefsim
