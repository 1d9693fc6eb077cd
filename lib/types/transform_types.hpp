#pragma once
#include "types/value.hpp"

namespace nefsim::types {

/// How many entries a Sparse transform of this shape has; on average, if they are placed by chance.
double expected_entries(const Object& sparse, std::size_t rows, std::size_t columns);

}  // namespace nefsim::types
