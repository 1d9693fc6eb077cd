#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Turns sums and products of constants into constants, unless they are read with a delay, and adds the constant
/// inputs of neurons to their bias. Nothing is folded through a filter, which has to ramp up. What has no input at
/// all becomes an empty Sum, and neurons without a vector input lose their encoders.
/// Returns the number of operators changed.
std::size_t fold_constants(ir::Graph& graph);

}  // namespace nefsim::passes
