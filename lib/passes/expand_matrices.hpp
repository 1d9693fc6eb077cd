#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Turns tiny matrices, and those with a few weights in each row among many zeros, into Sums with a term for each
/// weight. Run after fuse_readouts, which has a better use for decoders, and before remove_passthroughs, which hands
/// the terms to the readers. Returns the number of matrices expanded.
std::size_t expand_matrices(ir::Graph& graph);

/// Whether `expand_matrices` takes this matrix.
bool becomes_terms(const Array& matrix);

}  // namespace nefsim::passes
