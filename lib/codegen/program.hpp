#pragma once
#include <string>

#include "plan/plan.hpp"
#include "support/hash.hpp"

namespace nefsim::codegen {

/// The OpenCL C of all of a plan's kernels. It holds none of the model's names or real numbers.
/// The buffers of fixed weights are the plan's own, or those of its pool.
std::string program_source(const plan::Plan& plan, std::size_t fixed_buffers);

/// The options to compile it with. A filter that decays to nothing would make a CPU crawl through denormals.
inline constexpr const char* build_options = "-cl-std=CL1.2 -cl-denorms-are-zero";

/// Equal for plans that have the same source for as many such buffers, and much quicker to find.
Digest program_digest(const plan::Plan& plan);

}  // namespace nefsim::codegen
