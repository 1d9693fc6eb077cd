#include "plan/machine.hpp"

#include <algorithm>
#include <bit>

namespace nefsim::plan {

Machine::Machine(const DeviceLimits& limits, Precision precision)
    : device(limits), real_bytes(precision == Precision::float32 ? 4 : 8) {
    device.compute_units = std::max(device.compute_units, 1U);
    if (device.is_cpu) {
        lanes = 1;
        // PoCL 3.1's functions of double8 give wrong values or hang, so float64 stays at four.
        vector = real_bytes == 4 ? std::clamp(std::bit_floor(device.float_width), 4U, 16U) : 4;
        max_teams = 1;
        device.has_ptx = false;
        group_rate = 2.5e9;
        group_bytes_per_second = 15e9;
        group_cache_bytes = 1.5e6;
        bytes_per_second = group_bytes_per_second * std::min(groups(), 8U);
        launch_seconds = 5e-6 + 1.5e-6 * groups();
        local_phase_seconds = 0.02e-6;
        grid_phase_seconds = launch_seconds;
    } else {
        lanes = 32;
        vector = 1;
        // Only PTX lets the teams of one work-group exchange values without waiting for one another.
        max_teams = device.has_ptx ? 16 : 1;
        group_rate = device.has_ptx ? 3.4e9 : 0.25e9;
        group_bytes_per_second = device.has_ptx ? 40e9 : 5e9;
        group_cache_bytes = 200e3;
        bytes_per_second = 25e9 * groups();
        launch_seconds = 5e-6;
        local_phase_seconds = 0.3e-6;
        grid_phase_seconds = device.has_ptx ? 2e-6 : launch_seconds;
    }
    width = lanes * vector;
}

void Machine::share_among(std::uint64_t runs, double cost) {
    if (runs <= 1) return;
    // A large model keeps more of the device, since few such runs may fit in its memory.
    constexpr double long_step_seconds = 100e-6;
    constexpr double most_crowding = 16;
    const double all = groups();
    const double fair = all / static_cast<double>(runs);
    device.compute_units =
        static_cast<std::uint32_t>(std::clamp(std::max(fair, cost / group_rate / long_step_seconds), 1.0, all));
    shares = all / groups();
    if (groups() == 1) crowding = std::clamp(1 / fair, 1.0, most_crowding);
    bytes_per_second /= shares;
    grid_phase_seconds = launch_seconds;  // a batch has no grid barrier
}

}  // namespace nefsim::plan
