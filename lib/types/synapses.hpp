#pragma once
#include "ir/kinds.hpp"
#include "types/value.hpp"

namespace nefsim::types {

/// The synapse as a discrete filter without the step of delay that a connection adds. Throws Error.
ir::Dynamics discretize(const Object& synapse, double dt);

}  // namespace nefsim::types
