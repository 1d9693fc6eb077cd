#pragma once
#include <algorithm>

#include "support/precision.hpp"
#include "target/target.hpp"

namespace nefsim::target {

/// One run's share of a target, in one precision.
struct Machine : Target {
    Machine(Target device, Precision run_precision);

    /// Leaves only one run's share of the device, when there are `runs` whose steps each have this `cost`.
    void share_among(std::uint64_t runs, double cost);

    Precision precision;
    std::uint32_t real_bytes;
    std::uint32_t vector;  // values in a work-item's register
    std::uint32_t width;   // values in a pack

    std::uint32_t groups;     // the compute units of this share
    std::uint32_t batch = 1;  // runs that could take each step together
    double crowding = 1;      // runs that take turns on it

    /// The whole device, in multiples of this share.
    double shares() const { return static_cast<double>(compute_units) / groups; }
    /// How many tasks keep the share busy.
    std::uint32_t teams() const { return groups * tuning.teams_per_unit; }
    double device_rate() const { return tuning.group_rate * teams() / tuning.max_teams; }
    bool exchanges_at_barriers() const { return tuning.lanes > 1 && !has_ptx; }
    /// The most in one work-group.
    std::uint32_t group_teams(bool some_exchange) const {
        return some_exchange && exchanges_at_barriers()
                   ? 1
                   : std::clamp(max_group_size / tuning.lanes, 1U, tuning.max_teams);
    }
    double bytes_per_second() const;
    double launch_seconds() const { return tuning.launch_seconds + tuning.launch_seconds_per_unit * compute_units; }
    /// Of a phase that ends when all groups are done.
    double grid_phase_seconds() const;

    std::uint64_t whole_packs(std::uint64_t values) const { return (values + width - 1) / width; }
    /// The cost of one instruction on these values, in packs or one by one.
    double packs(double values) const { return values / width; }
    double singly(double values) const { return values * tuning.single_value_cost; }
    double bytes(double values) const { return values * real_bytes; }
};

}  // namespace nefsim::target
