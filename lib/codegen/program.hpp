#pragma once
#include <string>

#include "plan/plan.hpp"

namespace nefsim::codegen {

/// The OpenCL C of all of a plan's kernels. It holds none of the model's names or real numbers.
std::string program_source(const plan::Plan& plan);

/// The options to compile it with.
std::string build_options(const plan::Plan& plan);

}  // namespace nefsim::codegen
