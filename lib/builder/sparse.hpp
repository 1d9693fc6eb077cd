#pragma once
#include "ir/weights.hpp"
#include "types/value.hpp"

namespace nefsim::builder {

/// The matrix of a Sparse transform, in time proportional to its rows and entries. Throws Error.
ir::Weights make_sparse(const types::Object& sparse, std::size_t rows, std::size_t columns, std::uint32_t seed);

}  // namespace nefsim::builder
