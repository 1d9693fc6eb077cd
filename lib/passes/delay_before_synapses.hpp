#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Where a product widens and is followed by a synapse and then a delay, swaps those two, so that the delay can cross
/// the product even if the synapse cannot. Run before filter_before_products. Returns the number of swaps.
std::size_t delay_before_synapses(ir::Graph& graph);

}  // namespace nefsim::passes
