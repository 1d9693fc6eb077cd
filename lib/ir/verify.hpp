#pragma once
#include "ir/graph.hpp"

namespace nefsim::ir {

/// Throws `std::logic_error`, naming the operator, if the graph breaks a contract of the headers in this folder:
/// sizes, ranges, types, one writer for each signal that is read, a cycle without a delay, a delayed read of a
/// Constant. Takes time in proportion to the operators, terms and sparse entries.
void verify(const Graph& graph);

/// The same, but only if $NEFSIM_VERIFY is set. It follows every pass and every step of lowering.
void verify_in_tests(const Graph& graph);

}  // namespace nefsim::ir
