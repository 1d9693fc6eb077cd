#pragma once
#include <cstdint>

namespace nefsim::plan {

/// All that the planner knows of a device.
struct DeviceLimits {
    bool is_cpu = true;
    bool has_ptx = false;  // NVIDIA, compute capability 7.0 or later: inline PTX for warp sums and grid barriers
    bool has_float64 = true;
    bool has_atomics64 = true;  // cl_khr_int64_base_atomics
    std::uint32_t compute_units = 1;
    std::uint32_t float_width = 1;  // the native vector width
    std::uint32_t max_group_size = 256;
    std::uint64_t memory_bytes = 0;
    std::uint64_t max_buffer_bytes = 0;
};

}  // namespace nefsim::plan
