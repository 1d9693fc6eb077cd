#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Replaces B (A x) by (B A) x where that takes no more multiply-adds. Decoders take in a transform only if it is
/// their one reader and has fewer rows, or as many when it is too large to become terms.
/// Run after share_decoders. Returns the number of products composed.
std::size_t compose_matrices(ir::Graph& graph);

}  // namespace nefsim::passes
