#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Turns A h(x) into h(A x) where A narrows too much for filter_before_products to undo this.
/// Leaves a Sum for remove_passthroughs. Returns the number of products crossed.
std::size_t filter_after_products(ir::Graph& graph);

}  // namespace nefsim::passes
