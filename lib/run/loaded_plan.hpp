#pragma once
#include "run/launcher.hpp"

namespace nefsim::run {

/// A plan's program and memory on a device.
struct LoadedPlan {
    Arenas arenas;
    device::Program program;
};

/// Uploads while the program compiles, and frees the plan's own copies of its arenas. The state and signals of
/// `running`, if it is given, are taken over instead of the plan's.
LoadedPlan load_plan(const device::Context& context, device::Queue& queue, plan::Plan& plan, const Cache* cache,
                     Phases& phases, const Arenas* running = nullptr);

}  // namespace nefsim::run
