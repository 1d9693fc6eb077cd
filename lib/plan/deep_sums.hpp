#pragma once
#include "plan/work.hpp"

namespace nefsim::plan {

/// Where one lane would add up more than `Tuning::deepest_sum` terms of an operator's input, deals them among several
/// partial sums, which different lanes compute.
void limit_depth(Work& work, ir::OperatorId reader, ir::Input& input);

}  // namespace nefsim::plan
