// Makes room in a step for the functions that the host calls.
#pragma once
#include "plan/emitter.hpp"

namespace nefsim::plan {

/// Whether the host must be called between launches in every step.
bool takes_turns_with_host(const ir::Graph& graph);

/// Makes the input of each host call one whole signal.
void gather_host_inputs(ir::Graph& graph);

/// For each operator an odd region, such that a host call needs only earlier regions and earlier steps,
/// and lies in no earlier region than the calls of lower functions.
/// Probes are in the last, so a step that a host function breaks off has left no sample.
std::vector<std::uint32_t> regions_between_host_calls(const ir::Graph& graph);

/// Adds the call to the plan, before the region that is being built. Returns what the kernel needs to find its output.
rows::ElementsRow add_host_call(Emitter& out, const ir::HostCall& call);

}  // namespace nefsim::plan
