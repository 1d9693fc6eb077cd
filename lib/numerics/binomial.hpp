#pragma once
#include "numerics/random_stream.hpp"

namespace nefsim::numerics {

/// How many of the trials succeed. It takes the same time however many there are.
std::uint64_t binomial(RandomStream& stream, std::uint64_t trials, double chance);

}  // namespace nefsim::numerics
