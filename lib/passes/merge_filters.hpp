#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Replaces equal filters that add into the same elements of one input by a single filter on the summed inputs:
/// h(a) + h(b) becomes h(a + b). A filter stays if it has another reader, or if merging would filter more values.
/// Returns by how many the filters have become fewer.
std::size_t merge_filters(ir::Graph& graph);

}  // namespace nefsim::passes
