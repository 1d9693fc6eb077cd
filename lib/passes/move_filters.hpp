#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Where a product widens and is followed by a synapse and then a delay, swaps those two, so that the delay can cross
/// the product even if the synapse cannot. Run before filter_before_products. Returns the number of swaps.
std::size_t delay_before_synapses(ir::Graph& graph);

/// Turns h(A x) into A h(x) where x is narrower, or where x has to be gathered anyway and is not much wider: the
/// filter then does the gathering, which shortens the step's longest chain. The delay stays right behind the filter.
/// Filters stay behind decoders and sparse products, and behind products on spikes, which cost by the spike; only a
/// pure delay, which keeps spikes as they are, crosses those.
/// Leaves a Sum for remove_passthroughs. Returns the number of products crossed.
std::size_t filter_before_products(ir::Graph& graph);

/// Turns A h(x) into h(A x) where A narrows too much for the move above to undo this.
/// Leaves a Sum for remove_passthroughs. Returns the number of products crossed.
std::size_t filter_after_products(ir::Graph& graph);

}  // namespace nefsim::passes
