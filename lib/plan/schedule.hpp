#pragma once
#include "plan/plan.hpp"
#include "plan/work.hpp"

namespace nefsim::plan {

/// Divides the operators into regions and phases, and picks each region's driver. Of the ways to do so it takes the
/// one that it estimates to be fastest. In plain mode everything is one region in lockstep.
Schedule make_schedule(const Work& work, Mode mode);

}  // namespace nefsim::plan
