#pragma once
#include <cstring>
#include <limits>
#include <vector>

#include "results/layout.hpp"

namespace nefsim::results {

/// `count` reals that are NaN.
inline std::vector<std::byte> nan_bytes(std::size_t count, Precision precision) {
    const auto repeated = [count](auto value) {
        std::vector<std::byte> bytes(count * sizeof value);
        for (std::size_t i = 0; i < count; ++i) std::memcpy(&bytes[i * sizeof value], &value, sizeof value);
        return bytes;
    };
    return precision == Precision::float32 ? repeated(std::numeric_limits<float>::quiet_NaN())
                                           : repeated(std::numeric_limits<double>::quiet_NaN());
}

}  // namespace nefsim::results
