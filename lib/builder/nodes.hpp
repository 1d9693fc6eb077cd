#pragma once
#include "builder/assembly.hpp"

namespace nefsim::builder {

/// Gives every node its output signals. Nodes without an input get their operators too.
void start_nodes(Assembly& assembly, const NodeCuts& cuts);

ir::Input read_node(const Assembly& assembly, std::size_t node, const model::Slice& slice);

/// Adds the other operators, once the inputs are complete.
void finish_nodes(Assembly& assembly);

}  // namespace nefsim::builder
