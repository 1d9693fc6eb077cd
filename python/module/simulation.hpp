#pragma once
#include <algorithm>
#include <atomic>

#include "python/module/network.hpp"
#include "python/module/samples.hpp"
#include "run/engine.hpp"
#include "support/cache.hpp"

namespace nefsim::python {

/// A network on a device, from its first step on.
class Simulation {
public:
    struct Options {
        bool float64 = false;
        std::uint32_t block_steps = 0;  // 0: chosen from the model
        bool profiling = false;
        bool tells = false;  // whether advice may go to standard error
    };
    /// Computes the output of the host node with the same number.
    struct Host {
        std::function<void(double t, std::span<const double> input, std::span<double> output)> call;
        bool ahead = false;
    };
    /// Name, launches, seconds, operations, bytes and members.
    using KernelLine = std::tuple<std::string, std::uint64_t, double, double, double, std::string>;

    Simulation(const Network& network, const device::Context& context, const std::vector<Host>& hosts,
               const Options& options);

    /// Calls `between_blocks` now and then. If that or a host function throws, so does this, and a later call goes on
    /// from `steps()`. Throws an `Error` if a value goes bad.
    void advance(std::uint64_t steps, const std::function<void()>& between_blocks);

    /// A host function sees all steps before its own as done, though their samples may be under way.
    std::uint64_t steps() const { return std::max(engine_.step(), steps_called_.load()); }
    ArrayPtr take_samples(const std::string& probe) { return share(samples_->take(probe)); }
    std::vector<Problem> new_warnings() { return engine_.new_warnings(); }
    std::vector<KernelLine> profile() const;

private:
    Cache cache_ = Cache::standard();
    std::optional<Samples> samples_;
    std::atomic<std::uint64_t> steps_called_ = 0;
    run::Engine engine_;
};

}  // namespace nefsim::python
