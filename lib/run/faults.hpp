// What to tell the user when a simulation cannot go on.
#pragma once
#include "run/planned_model.hpp"

namespace nefsim::run {

/// `word` is the status word of `step`.
Error fault_error(const PlannedModel& model, std::uint32_t word, std::uint64_t step);

Error overflow_error(const plan::ProbeBuffer& buffer, std::uint64_t step, double dt);

}  // namespace nefsim::run
