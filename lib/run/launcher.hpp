#pragma once
#include <vector>

#include "run/device_memory.hpp"
#include "run/kernel_supply.hpp"
#include "run/mailbox.hpp"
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
    /// `arenas` must outlive the launcher. `desk` is for a kernel that meets the host.
    Launcher(device::Context context, const plan::Plan& plan, const Arenas& arenas, device::Buffer desk, bool profiling,
             std::uint32_t runs, std::uint32_t groups_at_once);

    /// For all later launches. Its kernels get what they need through `queue`.
    void use(Kernels kernels, device::Queue& queue);
    const Kernels& kernels() const { return kernels_; }

    bool uses_barrier() const { return uses_barrier_; }
    void give_up_barriers();

    /// Launches every kernel with no steps to do, so that the driver compiles and loads it before the run.
    void warm_up(device::Queue& queue, const device::Buffer& probes);
    /// Runs `Plan::start`.
    void start(device::Queue& queue, const device::Buffer& probes) const;

    /// Never waits.
    std::vector<Timing> enqueue(device::Queue& queue, Block block, const device::Buffer& probes);

    /// One step of one region, for a plan that takes turns with the host.
    void enqueue_step(device::Queue& queue, std::size_t region, Block block, std::uint32_t block_offset,
                      const device::Buffer& probes, std::vector<Timing>& timings);

    /// The same by an order to a kernel that lingers, if the plan has a mailbox.
    void order_step(device::Queue& queue, Mailbox& mailbox, std::size_t region, Block block, std::uint32_t block_offset,
                    const device::Buffer& probes);

    /// Whether a kernel for `Plan::whole_step` is there. It then counts, for `order_step`, as a last region.
    bool has_whole_step() const { return regions_.size() > plan_.regions.size(); }

    /// Whether the plan's kernel that meets the host is there, and nothing needs a launch for each region.
    bool can_visit() const;
    /// Has that take the block's steps from `block_offset` on.
    void visit(device::Queue& queue, Block block, std::uint32_t block_offset, const device::Buffer& probes);

    /// Of a block that had the device for `seconds`.
    void record(const std::vector<Timing>& timings, double seconds);
    /// One entry for each launch of the plan.
    std::vector<KernelProfile> profile() const;

private:
    struct Entry {
        plan::Launch launch;
        device::Kernel kernel;
        unsigned patience_argument = 0;  // if it meets the host
        std::uint64_t launches = 0, steps = 0;
        std::uint64_t timed_launches = 0;
        double timed_seconds = 0;
    };
    struct Region {
        std::size_t begin = 0, end = 0;  // in `entries_`
        bool each_step = false;
    };

    void arrange();
    Entry make_entry(const plan::Launch& launch) const;
    bool is_timed(std::uint64_t step) const;
    void aim_region(const Region& region, const device::Buffer& probes, std::uint32_t steps);
    void enqueue_region(device::Queue& queue, const Region& region, Block steps, std::uint32_t block_offset,
                        std::vector<Timing>* timings);

    device::Context context_;
    const plan::Plan& plan_;
    Kernels kernels_;
    device::Buffer records_, workspace_;  // of the general kernel
    const Arenas& arenas_;
    device::Buffer desk_;
    std::vector<Entry> entries_;  // also those that have been given up, for the profile
    std::vector<Region> regions_;
    bool profiling_;
    std::uint32_t runs_;  // of a batch
    std::uint32_t groups_at_once_;
    bool uses_barrier_ = false;
    double busy_seconds_ = 0;
};

}  // namespace nefsim::run
