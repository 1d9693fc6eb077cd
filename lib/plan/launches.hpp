#pragma once
#include "plan/emitter.hpp"
#include "plan/groups.hpp"

namespace nefsim::plan {

/// Emits the tasks of one region's groups, deals them out to work-groups, and adds the region and its kernels to the
/// plan.
void add_region(Emitter& out, std::span<const Group> groups);

}  // namespace nefsim::plan
