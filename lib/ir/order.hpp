#pragma once
#include <vector>

#include "ir/graph.hpp"

namespace nefsim::ir {

/// All operators, each after the writers of what it reads without a delay. Operators that already stand in such an
/// order keep it. Throws `std::logic_error` on a cycle without a delay.
std::vector<OperatorId> step_order(const Graph& graph);

}  // namespace nefsim::ir
