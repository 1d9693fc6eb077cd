// Makes room in a step for what the host computes.
#pragma once
#include "plan/work.hpp"

namespace nefsim::plan {

/// Whether the host must be called between launches in every step.
bool takes_turns_with_host(const Work& work);

/// For each operator an odd region, such that a turn of the host needs only earlier regions and earlier steps, and
/// lies in no earlier region than the turns before it. What the host samples is in the last, so a step that the host
/// breaks off has left no sample.
std::vector<std::uint32_t> regions_between_host_turns(const Work& work);

}  // namespace nefsim::plan
