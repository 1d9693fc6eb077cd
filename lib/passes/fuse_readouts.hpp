#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Moves decoders, and other weights with few rows on an activity, into the neurons' own kernel, so that the activity
/// need not pass through memory. Many terms that sum an activity into a few values count as such weights.
/// Run after share_decoders and compose_matrices. Returns the number of readouts made.
std::size_t fuse_readouts(ir::Graph& graph);

}  // namespace nefsim::passes
