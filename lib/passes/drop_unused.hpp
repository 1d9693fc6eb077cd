#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Removes the operators that no root depends on, and clears the outputs that nothing reads. Roots are probes, stored
/// or not, stops, saved learned matrices, host calls, and expressions, which can fail; in a model without probes, all
/// neurons too. The other passes only redirect readers, and leave it to this one to remove what that makes dead.
/// Returns the number of operators removed.
std::size_t drop_unused(ir::Graph& graph);

/// A model without probes is run for its timing, so nothing in it may count as unused. This gives such a model
/// stand-in probes that keep all of it alive, until `remove_anchors`.
void add_anchors(ir::Graph& graph);
void remove_anchors(ir::Graph& graph);

}  // namespace nefsim::passes
