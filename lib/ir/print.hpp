#pragma once
#include <cstddef>
#include <string>

#include "ir/graph.hpp"

namespace nefsim::ir {

/// One line such as "s4[3] = MatrixProduct(weights 3 x 100, input s2)". Long lists of terms are cut short.
std::string to_text(const Graph& graph, const Operator& op);

/// A line for each of the first `limit` operators, with its member, and then how many were left out.
std::string to_text(const Graph& graph, std::size_t limit = SIZE_MAX);

/// "12 operators: 4 Filter, 5 Neurons, 3 Probe".
std::string count_kinds(const Graph& graph);

}  // namespace nefsim::ir
