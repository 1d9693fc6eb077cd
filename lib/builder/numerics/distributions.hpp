// Everything in this folder is thread-safe. Its Errors are located at the object at fault and do not know the member.
#pragma once
#include "builder/numerics/random_stream.hpp"
#include "types/value.hpp"

namespace nefsim::numerics {

/// A vector of `count` scalars. Throws Error if the distribution cannot give that shape.
Array sample(const types::Object& distribution, std::size_t count, RandomStream& stream);

/// A matrix of `count` samples of `dimensions` values each. Throws Error likewise.
Array sample(const types::Object& distribution, std::size_t count, std::size_t dimensions, RandomStream& stream);

}  // namespace nefsim::numerics
