#pragma once
#include "plan/plan.hpp"
#include "plan/work.hpp"

namespace nefsim::plan {

/// Throws an `Error` if the graph cannot fit the device.
Plan make_plan(ir::Graph graph, const target::Target& device, const Options& options,
               const std::function<Lowerings(Work&)>& make_lowerings);

}  // namespace nefsim::plan
