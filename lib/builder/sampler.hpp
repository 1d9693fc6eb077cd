#pragma once
#include <cstdint>

#include "types/value.hpp"

namespace nefsim::builder {

/// Draws a random parameter of N or N x d values. This is the reader's `ReadOptions::sampler`.
Array sample_parameter(const types::Object& distribution, const Shape& shape, std::uint32_t seed);

}  // namespace nefsim::builder
