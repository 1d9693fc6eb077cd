#pragma once
#include <cstdint>

/// What the general kernel reads, as it declares that.
namespace nefsim::codegen::instructions {

using uint = std::uint32_t;
#include "kernels/general/instructions.cl"

}  // namespace nefsim::codegen::instructions
