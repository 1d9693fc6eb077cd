#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Lets the readers of equal filters, and of equal matrix products, on equal inputs all read the first of them.
/// Inputs must be normalized. Returns the number of operators that are no longer read.
std::size_t share_operators(ir::Graph& graph);

/// The same for decoders alone. Other matrices are best shared late, since a filter can only cross a matrix that has
/// no other reader.
std::size_t share_decoders(ir::Graph& graph);

}  // namespace nefsim::passes
