// The angle between an axis and a uniformly random point on the sphere of dimension m. Its squared sine has the
// distribution Beta(m / 2, 1 / 2).
#pragma once
#include "numerics/interpolate.hpp"

namespace nefsim::numerics {

/// Up to this m the tables hold the same points as Nengo's.
inline constexpr std::size_t largest_matched_sphere = 26;

double squared_sine_quantile(std::size_t m, double probability);

/// The same, approximately. Each table is made once and kept.
const UnitInterpolant& squared_sine_table(std::size_t m);

}  // namespace nefsim::numerics
