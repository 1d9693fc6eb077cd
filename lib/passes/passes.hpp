#pragma once
#include <string>
#include <vector>

#include "ir/graph.hpp"

namespace nefsim::passes {

struct PassReport {
    std::string name;                  // "merge filters"
    std::string summary;               // "merged 12 filters into others", or "nothing to do"
    std::vector<std::string> dropped;  // members that no root depends on, printable: "ensemble memory"
    double seconds = 0;
};

/// Makes a graph cheaper to run; only rounding changes. Members keep their ids, while operators and signals are
/// renumbered. Returns one report for each pass, in the order in which they first ran.
std::vector<PassReport> optimize(ir::Graph& graph);

}  // namespace nefsim::passes
