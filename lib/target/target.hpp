// All that the planner knows of a device: what it can do, and which choices suit it.
#pragma once
#include <cstdint>
#include <string>

#include "support/fields.hpp"

namespace nefsim::target {

/// As the driver reports them.
struct Capabilities {
    std::string kind = "cpu";  // "gpu" for all others
    std::string vendor, name;
    bool has_ptx = false;  // NVIDIA, compute capability 7.0 or later: shuffles and ordered atomics, as inline PTX
    bool has_float64 = true;
    bool has_atomics64 = true;  // cl_khr_int64_base_atomics
    std::uint32_t compute_units = 1;
    std::uint32_t clock_mhz = 0;
    std::uint32_t float_width = 1;  // the native vector width
    std::uint32_t max_group_size = 256;
    std::uint64_t memory_bytes = 1ULL << 50;
    std::uint64_t max_buffer_bytes = 1ULL << 50;
};

/// The values are in tuning.json. A team does one task, a pack is the values that it handles with one instruction, and
/// a unit of cost is about one such instruction. Times only serve to compare ways of running a model.
struct Tuning {
    std::uint32_t lanes;           // work-items in a team; with 1, a pack is a vector register
    std::uint32_t max_teams;       // in a work-group
    std::uint32_t teams_per_unit;  // that keep a compute unit busy
    std::uint32_t nominal_units;   // if not 0: sums are cut up as for this many units, so the bits do not follow them

    double group_rate;        // cost a second in one work-group
    double rated_mhz;         // the clock that this rate and the times within a group are for; 0: they do not follow it
    double float64_slowdown;  // of the rate, for a pack
    double single_value_cost;       // of a value that is handled alone, for each unit that a pack would cost
    double group_bytes_per_second;  // from memory into one work-group
    double group_cache_bytes;       // what a work-group can keep close from step to step
    double unit_bytes_per_second;   // what each compute unit adds to the whole device's bandwidth
    std::uint32_t saturating_units;
    double launch_seconds, launch_seconds_per_unit;  // queued
    double local_phase_seconds;                      // a phase that ends at a work-group's barrier
    double barrier_seconds;                          // one that ends at a grid barrier; 0: use no such barrier
    double thread_phase_seconds;                     // one that threads share without a launch; 0: they cannot
    std::uint32_t barrier_polls;                     // after which either kind of waiting gives up
    std::uint32_t host_polls;          // after which a GPU's loop stops waiting for the host; 0: it cannot
    double serial_cost, step_latency;  // a step of a task with state takes at most that cost, plus that many seconds
    double wake_seconds;               // the least work that is worth another work-group; 0: a task for each team
    double batch_seconds;              // a batch of short runs is made this long
    std::uint32_t batches_under_way;   // so that the device works while the host reads and uploads
    std::uint32_t batch_runs;          // of a batch whose runs take each step together
    double batch_gain;                 // how much faster its kernels are, since each has only one form
    double block_bytes;                // for the signals and samples of a block

    std::uint32_t stateless_steps;                         // in a stage, the steps of a task without state
    std::uint32_t gathered_steps;                          // in a stage, the steps whose inputs a filter loads at once
    std::uint32_t light_task_values, element_task_values;  // of a task that does little, or much, with each
    std::uint32_t wide_packs, wide_packs_per_team;         // a sum with that many takes 8 packs at once
    std::uint32_t deepest_sum;                             // more terms for one value are added in two levels
    bool filters_join_loops;                               // those that read only a loop's neurons

    std::uint32_t tile_registers, lockstep_tile_registers;  // for a tile of neurons; 0: tiles stream through a cache
    std::uint32_t tile_cache_bytes;                         // of that cache
    std::uint32_t largest_bundled;                          // ensembles up to this size may share packs
    std::uint32_t bundle_tile, bundle_registers;            // a task's neurons of each, and the room for those at hand
    double bundling_cost;          // for each team, above which a loop that could hold tiles bundles
    std::uint32_t fewest_bundled;  // equal ensembles in one phase of a loop in lockstep
    double round_cost;  // of the bundles that a team does in one go; 0: neurons run as early in a step as they can
    std::uint32_t held_entries;  // the terms of a dimension that a tile keeps in registers

    std::uint32_t matrix_tasks_per_team;
    std::uint32_t row_packs, stage_packs, loop_packs;  // at once: along a row; down a column in a stage, in a loop
    std::uint32_t spike_packs;                         // of the weights that one spike meets
    std::uint32_t product_sums;                        // the packs of sums that a tiled product keeps in registers
    std::uint32_t convolution_task_places;
    std::uint32_t largest_direct_convolution;  // a longer circular one goes through Fourier transforms
    double sparse_row_cost, sparse_task_cost;  // in entries
    double spike_tasks_per_team;               // that look for spikes to deliver, if they add them up with atomics

    // Decoders are solved on the device if that takes this many operations, and if it can do this many a second in
    // float64. That rate is reckoned from `flops_a_cycle` of a compute unit, and from how much slower float64 measures.
    double least_solving_flops, least_float64_rate, flops_a_cycle;

    NEFSIM_FIELDS(lanes, max_teams, teams_per_unit, nominal_units, group_rate, single_value_cost,
                  group_bytes_per_second, group_cache_bytes, unit_bytes_per_second, saturating_units, launch_seconds,
                  launch_seconds_per_unit, local_phase_seconds, barrier_seconds, barrier_polls, serial_cost,
                  step_latency, wake_seconds, batch_seconds, batches_under_way, block_bytes, stateless_steps,
                  gathered_steps, light_task_values, element_task_values, wide_packs, wide_packs_per_team, deepest_sum,
                  filters_join_loops, tile_registers, lockstep_tile_registers, tile_cache_bytes, held_entries,
                  matrix_tasks_per_team, row_packs, stage_packs, loop_packs, sparse_row_cost, sparse_task_cost,
                  thread_phase_seconds, batch_runs, batch_gain, spike_packs, product_sums, convolution_task_places,
                  largest_direct_convolution, largest_bundled, bundle_tile, bundle_registers, bundling_cost,
                  fewest_bundled, round_cost, rated_mhz, float64_slowdown, spike_tasks_per_team, least_solving_flops,
                  least_float64_rate, flops_a_cycle, host_polls)
};

struct Target : Capabilities {
    Target() = default;
    /// Each value of the tuning is that for this device, or else for its vendor, or else for its kind. `overrides` is
    /// a JSON object with values that win over those, or empty. Throws an `Error` if it is neither.
    explicit Target(Capabilities capabilities, const std::string& overrides = "");

    Tuning tuning{};
};

}  // namespace nefsim::target
