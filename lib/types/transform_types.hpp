// How transforms behave, for a connection of `rows` x `columns`. Not for Dense, which the reader unwraps.
#pragma once
#include "ir/kinds.hpp"
#include "types/value.hpp"

namespace nefsim::types {

/// How many weights it has; on average, if they are placed by chance.
double expected_entries(const Object& transform, std::size_t rows, std::size_t columns);

/// Whether each weight comes with its place.
bool has_pattern(const Object& transform);

/// For Sparse, only if `is_plain_sparse`. Throws Error.
ir::Weights draw_weights(const Object& transform, std::size_t rows, std::size_t columns, std::uint32_t seed);

ir::Kind transform_operator(const Object& transform, const ir::Weights& weights, ir::Input input, ir::Output output);

// Parts of the entries, from sparse.cpp and convolution.cpp. The first takes time in proportion to rows and entries.
ir::Weights make_sparse(const Object& sparse, std::size_t rows, std::size_t columns, std::uint32_t seed);
ir::Weights make_kernel(const Object& convolution, std::size_t rows, std::size_t columns, std::uint32_t seed);
ir::Kind convolve(const Object& convolution, const ir::Weights& kernel, ir::Input input, ir::Output output);

}  // namespace nefsim::types
