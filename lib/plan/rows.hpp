#pragma once
#include <cstdint>

/// The tables as the kernels declare them.
namespace nefsim::plan::rows {

using uint = std::uint32_t;
#include "kernels/common/rows.cl"

}  // namespace nefsim::plan::rows
