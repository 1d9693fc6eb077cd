#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Turns h(A x) into A h(x) where x is narrower, or where x has to be gathered anyway and is not much wider: the
/// filter then does the gathering, which shortens the step's longest chain. The delay stays right behind the filter.
/// Filters stay behind decoders and sparse products, and behind products on spikes, which cost by the spike; only a
/// pure delay, which keeps spikes as they are, crosses those.
/// Leaves a Sum for remove_passthroughs. Returns the number of products crossed.
std::size_t filter_before_products(ir::Graph& graph);

}  // namespace nefsim::passes
