#pragma once
#include <vector>

#include "device/program.hpp"
#include "run/device_memory.hpp"
#include "run/profile.hpp"

namespace nefsim::run {

/// Queues a plan's launches, and keeps their profile.
class Launcher {
public:
    /// A launch whose time can be read once its block has ended.
    struct Timing {
        std::size_t launch = 0;
        device::Event event;
    };

    /// A region uses its grid barrier if the work-groups of all `runs` are no more than `groups_at_once`. `plan` and
    /// `arenas` must outlive the launcher.
    Launcher(const plan::Plan& plan, device::Program program, const Arenas& arenas, bool profiling, std::uint32_t runs,
             std::uint32_t groups_at_once);

    bool uses_barrier() const { return uses_barrier_; }
    void give_up_barriers() { arrange(0); }

    /// Launches every kernel with no steps to do, so that the driver compiles and loads it before the run.
    void warm_up(device::Queue& queue, const device::Device& device, const device::Buffer& probes);

    /// Never waits.
    std::vector<Timing> enqueue(device::Queue& queue, Block block, const device::Buffer& probes);

    /// One step of one region, for a plan that takes turns with the host.
    void enqueue_step(device::Queue& queue, std::size_t region, Block block, std::uint32_t block_offset,
                      const device::Buffer& probes, std::vector<Timing>& timings);

    /// Of a block that had the device for `seconds`.
    void record(const std::vector<Timing>& timings, double seconds);
    /// One entry for each launch of the plan.
    std::vector<KernelProfile> profile() const;

private:
    struct Entry {
        plan::Launch launch;
        device::Kernel kernel;
        std::uint64_t launches = 0, steps = 0;
        std::uint64_t timed_launches = 0;
        double timed_seconds = 0;
    };
    struct Region {
        std::size_t begin = 0, end = 0;  // in `entries_`
        bool each_step = false;
    };

    void arrange(std::uint32_t groups_at_once);
    bool is_timed(std::uint64_t step) const;
    void aim_region(const Region& region, const device::Buffer& probes, std::uint32_t steps);
    void enqueue_region(device::Queue& queue, const Region& region, Block steps, std::uint32_t block_offset,
                        std::vector<Timing>* timings);

    const plan::Plan& plan_;
    device::Program program_;
    const Arenas& arenas_;
    std::vector<Entry> entries_;  // also those that have been given up, for the profile
    std::vector<Region> regions_;
    bool profiling_;
    std::uint32_t runs_;  // of a batch
    bool uses_barrier_ = false;
    double busy_seconds_ = 0;
};

}  // namespace nefsim::run
