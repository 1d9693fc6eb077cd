#pragma once
#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <vector>

namespace nefsim::testing {

/// Every value must lie within `tolerance` times the largest expected magnitude.
inline void check_near(const std::vector<double>& found, const std::vector<double>& expected,
                       double tolerance = 1e-10) {
    REQUIRE(found.size() == expected.size());
    double peak = 0;
    for (const double value : expected) peak = std::max(peak, std::abs(value));
    std::size_t i = 0;
    while (i + 1 < found.size() && std::abs(found[i] - expected[i]) <= tolerance * peak) ++i;
    CAPTURE(i, found[i], expected[i]);
    CHECK(std::abs(found[i] - expected[i]) <= tolerance * peak);
}

}  // namespace nefsim::testing
