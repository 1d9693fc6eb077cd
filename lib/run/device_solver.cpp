#include "run/device_solver.hpp"

#include <algorithm>
#include <cmath>

#include "support/embedded.hpp"

namespace nefsim::run {
namespace {

constexpr double least_flops_anywhere = 1e9;

std::string source() { return std::string(embedded_file("kernels/solver.cl")); }

bool can_solve(const device::Device& device) {
    return device.target.has_float64 && device.target.max_group_size >= 256 &&
           device.driver != device::Driver::oclgrind;
}

double spin_seconds(const RidgeStation& station, const char* name) {
    const device::Buffer result(station.context, sizeof(double));
    device::Kernel kernel = station.program.kernel(name);
    kernel.set(0, result);
    kernel.set(1, std::uint32_t{64});
    device::Queue queue(station.context, true);
    double best = INFINITY;
    for (int attempt = 0; attempt < 7; ++attempt) {
        const device::Event ended =
            queue.launch_timed(kernel, {8ULL * station.context.device().target.compute_units, 256});
        ended.wait();
        best = std::min(best, ended.seconds());
    }
    return best;
}

/// A measured rate would vary, and the decoders' last bits with it. But float64 is slower by a power of two.
double float64_rate(const RidgeStation& station) {
    const target::Target& target = station.context.device().target;
    const double slowdown = spin_seconds(station, "spin_double") / spin_seconds(station, "spin_float");
    const double nominal = target.tuning.flops_a_cycle * target.compute_units * target.clock_mhz * 1e6;
    return nominal / std::max(2.0, std::exp2(std::round(std::log2(slowdown))));
}

}  // namespace

void DeviceSolver::warm(ProgramStore& store) {
    if (!store.device().is_cpu() && can_solve(store.device())) store.find_or_compile(source());
}

std::optional<Digest> DeviceSolver::offer(std::size_t rows, std::size_t columns) {
    const double values = static_cast<double>(rows) * static_cast<double>(columns);
    const auto side = static_cast<double>(std::min(rows, columns));
    if (values * side < least_flops_anywhere) return {};

    const std::scoped_lock lock(mutex_);
    const device::Context context = open_();
    const target::Target& target = context.device().target;
    // The runs of a sweep may hold much of the memory.
    const bool fits = values * sizeof(double) <= static_cast<double>(target.max_buffer_bytes) &&
                      (values * (rows < columns ? 2 : 1) + side * side) * sizeof(double) <=
                          static_cast<double>(target.memory_bytes) / 2;
    if (values * side < target.tuning.least_solving_flops || !fits || !can_solve(context.device())) return {};
    if (!station_) {
        station_.emplace(context, ProgramStore(context, &cache_).find_or_compile(source()));
        const double least = target.tuning.least_float64_rate;
        is_fast_ = least == 0 || float64_rate(*station_) >= least;
    }
    return is_fast_ ? std::optional(device::compiler_digest(context.device()).add(source())) : std::nullopt;
}

}  // namespace nefsim::run
