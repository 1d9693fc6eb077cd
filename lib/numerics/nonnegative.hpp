#pragma once
#include <span>

#include "support/array.hpp"

namespace nefsim::numerics {

/// The weights, none below 0, for which the weighted sum of the rows of `vectors` comes nearest to `target`.
/// The rows need not be independent.
std::vector<double> nonnegative_least_squares(const Array& vectors, std::span<const double> target);

}  // namespace nefsim::numerics
