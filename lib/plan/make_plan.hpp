// Planning, and those of its steps that have a file of their own.
#pragma once
#include "plan/emitter.hpp"

namespace nefsim::plan {

/// Throws an `Error` if the graph cannot fit the device.
Plan make_plan(ir::Graph graph, const target::Target& device, const Options& options,
               const std::function<Lowerings(Work&)>& make_lowerings);

/// Divides the operators into regions and phases, and picks each region's driver. Of the ways to do so it takes the
/// one that it estimates to be fastest. In plain mode everything is one region in lockstep.
Schedule make_schedule(const Work& work, Mode mode);

/// Whether the host must be called between launches in every step.
bool takes_turns_with_host(const Work& work);

/// Whether one thread that waits for orders is faster than launches, if the host waits for each step.
bool can_be_served(const Work& work);
/// Whether the host takes turns, and one of a GPU's work-groups is faster that stays for a whole block.
bool meets_host(const Work& work);

/// For each operator an odd region, such that a turn of the host needs only earlier regions and earlier steps, and
/// lies in no earlier region than the turns before it. What the host samples is in the last, so a step that the host
/// breaks off has left no sample.
std::vector<std::uint32_t> regions_between_host_turns(const Work& work);

/// Emits the tasks of each region's groups, deals them out to work-groups, and adds the regions and their kernels to
/// the plan.
void add_regions(Emitter& out, const std::vector<Group>& groups);

}  // namespace nefsim::plan
