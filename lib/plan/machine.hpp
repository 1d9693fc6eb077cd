#pragma once
#include "plan/plan.hpp"

namespace nefsim::plan {

/// How kernels are shaped for a device, and rough figures that are only used to compare ways of running a model.
/// A team does one task; a pack is the values that it handles with one instruction.
struct Machine {
    Machine(const DeviceLimits& device, Precision precision);

    /// Leaves only one run's share of the device, when there are `runs` whose steps each have this `cost`.
    void share_among(std::uint64_t runs, double cost);

    DeviceLimits device;
    std::uint32_t real_bytes;
    std::uint32_t lanes;      // work-items in a team
    std::uint32_t vector;     // values in a work-item's register
    std::uint32_t width;      // values in a pack
    std::uint32_t max_teams;  // in a work-group

    double group_rate;        // units of cost a second in one work-group; a unit is about one instruction of a team
    double bytes_per_second;  // of the whole device
    double group_bytes_per_second;
    double group_cache_bytes;    // what a work-group can keep close from step to step
    double launch_seconds;       // queued
    double local_phase_seconds;  // a phase that ends at a work-group's barrier
    double grid_phase_seconds;   // one that ends when all groups are done

    double shares = 1;    // the whole device, in multiples of what `device` has left of it
    double crowding = 1;  // runs that take turns on one share

    bool is_cpu() const { return lanes == 1; }
    std::uint32_t groups() const { return device.compute_units; }
    /// How many tasks keep the device busy.
    std::uint32_t teams() const { return groups() * (is_cpu() ? 1 : 16); }
    double device_rate() const { return group_rate * teams() / max_teams; }
    std::uint64_t packs(std::uint64_t values) const { return (values + width - 1) / width; }
};

template <class T>
constexpr T divide_up(T value, std::type_identity_t<T> divisor) {
    return (value + divisor - 1) / divisor;
}

template <class T>
constexpr T round_up(T value, std::type_identity_t<T> multiple) {
    return divide_up(value, multiple) * multiple;
}

/// The size of the fewest equal parts, each a multiple of `multiple` and about `most` at most, that cover `total`.
constexpr std::uint32_t even_part(std::uint32_t total, std::uint32_t most, std::uint32_t multiple) {
    return round_up(divide_up(total, divide_up(total, most)), multiple);
}

}  // namespace nefsim::plan
