#pragma once
#include "model/fields.hpp"

namespace nefsim::model {

/// Sets `delay_steps` and `delays` of a connection whose transform is known. Throws Error.
void apply_delay(const Values& seconds, Connection& connection, const Fields& fields);

}  // namespace nefsim::model
