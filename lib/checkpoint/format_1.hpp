#pragma once
#include "checkpoint/graph_format.hpp"
#include "plan/snapshot.hpp"

namespace nefsim::checkpoint {

/// Reads the graph of a checkpoint of format 1, and converts it. `snapshot` is that checkpoint's, and gives up its
/// learned matrices.
ir::Graph read_graph_of_format_1(GraphFormat& format, plan::Snapshot& snapshot);

}  // namespace nefsim::checkpoint
