#pragma once
#include "ir/kinds.hpp"
#include "types/value.hpp"

namespace nefsim::types {

/// A Piecewise process as polynomials over ranges of steps, without its output signal. Throws Error.
ir::Piecewise piecewise_operator(const Object& piecewise, double dt);

}  // namespace nefsim::types
