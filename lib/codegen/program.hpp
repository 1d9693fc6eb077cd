#pragma once
#include <string>

#include "plan/plan.hpp"
#include "support/hash.hpp"

namespace nefsim::codegen {

/// The OpenCL C of all of a plan's kernels. It holds none of the model's names or real numbers.
std::string program_source(const plan::Plan& plan);

/// The options to compile it with.
std::string build_options(const plan::Plan& plan);

/// Equal for plans that have the same source, and much quicker to find.
Digest program_digest(const plan::Plan& plan);

}  // namespace nefsim::codegen
