#pragma once
#include "plan/plan.hpp"
#include "target/target.hpp"

namespace nefsim::lower {

/// `plan::make_plan` with the lowering of each kind of operator.
plan::Plan make_plan(ir::Graph graph, const target::Target& device, const plan::Options& options);

}  // namespace nefsim::lower
