// Rewrites that give each operator what its kernel assumes.
#pragma once
#include "plan/work.hpp"

namespace nefsim::plan {

/// Once, before scheduling: lowers expressions, moves the widest encoders into products, and finds the products whose
/// input is spikes.
void prepare_operators(Work& work);

/// Adds a Sum where a kernel needs its input in one piece, or where one lane would add up too many terms.
void simplify_inputs(Work& work);

}  // namespace nefsim::plan
