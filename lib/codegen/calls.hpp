// The few lines that join a form's template to the equations that it runs.
#pragma once
#include <string>

#include "plan/details.hpp"

namespace nefsim::codegen {

/// Defines whichever of NAME(respond), NAME(change) and NAME(expression) the form's templates call.
std::string form_calls(const plan::Form& form);

}  // namespace nefsim::codegen
