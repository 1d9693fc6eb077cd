#pragma once
#include <optional>

#include "plan/agenda.hpp"

namespace nefsim::plan {

/// Stores what kernels/drivers/meetings.cl hands over before each region, whose first phases in `agenda` are `starts`.
/// Returns the entry for whole steps, or nothing if too many values would have to pass.
std::optional<std::uint32_t> add_meetings(Emitter& out, const Agenda& agenda, std::span<const std::uint32_t> starts);

}  // namespace nefsim::plan
