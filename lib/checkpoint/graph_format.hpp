#pragma once
#include "checkpoint/columns.hpp"
#include "ir/graph.hpp"

namespace nefsim::checkpoint {

/// Writes a graph, or reads and verifies it.
void transfer_graph(Column& at, ir::Graph& graph);

}  // namespace nefsim::checkpoint
