// The teams of a loop's kernel, and what they keep in registers. `tasks` are all that it runs, in any arrangement.
#pragma once
#include "plan/agenda.hpp"

namespace nefsim::plan {

/// With at most `teams` teams, and nothing held.
Kernel loop_kernel(const Emitter& out, const Share& tasks, std::size_t teams);

/// The forms to keep in at most `registers` registers, the dearest first, and how many they take.
std::pair<std::vector<std::uint32_t>, std::uint32_t> forms_to_hold(const Emitter& out, const Share& tasks,
                                                                   std::uint32_t registers, std::size_t teams);

/// For work-groups that each have a whole loop, and work for at most `teams` teams.
Kernel island_kernel(const Emitter& out, const Share& tasks, std::size_t teams);

/// The most tasks in one phase, and at least 1.
std::size_t widest_phase(const Share& share);

}  // namespace nefsim::plan
