#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Removes the signals that nothing writes. The others keep their order.
void compact_signals(ir::Graph& graph);

}  // namespace nefsim::passes
