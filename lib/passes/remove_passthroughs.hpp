#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Lets the readers of a Sum gather its terms themselves, unless that would multiply the work. A delayed read stays
/// on the Sum where it would be delayed twice, or give another value in step 1.
/// Returns the number of Sums that some reader now bypasses.
std::size_t remove_passthroughs(ir::Graph& graph);

}  // namespace nefsim::passes
