#include "target/machine.hpp"

#include <algorithm>
#include <bit>

namespace nefsim::target {

Machine::Machine(Target device, Precision run_precision)
    : Target(std::move(device)),
      precision(run_precision),
      real_bytes(static_cast<std::uint32_t>(nefsim::real_bytes(precision))),
      // PoCL 3.1's functions of double8 give wrong values or hang, so float64 stays at four.
      vector(tuning.lanes > 1 ? 1 : std::clamp(std::bit_floor(float_width), 4U, real_bytes == 4 ? 16U : 4U)),
      width(tuning.lanes * vector),
      groups(compute_units) {
    const double pace = tuning.rated_mhz > 0 && clock_mhz > 0 ? clock_mhz / tuning.rated_mhz : 1;
    tuning.group_rate *= pace / (real_bytes == 8 ? tuning.float64_slowdown : 1);
    tuning.group_bytes_per_second *= pace;
    tuning.local_phase_seconds /= pace;
    tuning.step_latency /= pace;
}

double Machine::bytes_per_second() const {
    return tuning.unit_bytes_per_second * std::min(compute_units, tuning.saturating_units) / shares();
}

double Machine::grid_phase_seconds() const {
    if (tuning.barrier_seconds > 0) return tuning.barrier_seconds;
    return tuning.thread_phase_seconds > 0 ? tuning.thread_phase_seconds : launch_seconds();
}

void Machine::share_among(std::uint64_t runs, double cost) {
    batch = static_cast<std::uint32_t>(std::clamp<std::uint64_t>(runs, 1, tuning.batch_runs));
    if (runs <= 1) return;
    // A large model keeps more of the device, since few such runs may fit in its memory.
    constexpr double long_step_seconds = 100e-6;
    constexpr double most_crowding = 16;
    const double all = compute_units;
    const double fair = all / static_cast<double>(runs);
    const double needed = cost / tuning.group_rate / long_step_seconds;
    groups = static_cast<std::uint32_t>(std::clamp(std::max(fair, needed), 1.0, all));
    if (groups == 1) crowding = std::clamp(1 / fair, 1.0, most_crowding);
}

}  // namespace nefsim::target
