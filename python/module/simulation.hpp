#pragma once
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
    };
    /// Name, launches, seconds, operations, bytes and members.
    using KernelLine = std::tuple<std::string, std::uint64_t, double, double, double, std::string>;

    Simulation(const Network& network, const device::Context& context, const Options& options,
               std::vector<run::HostFunction> functions);

    /// Calls `between_blocks` now and then. If that or a host function throws, so does this, and a later call goes on
    /// from `step()`. Throws an `Error` if a value goes bad.
    void advance(std::uint64_t steps, const std::function<void()>& between_blocks);

    std::uint64_t step() const { return engine_.step(); }
    Array take_samples(const std::string& probe) { return samples_->take(probe); }
    std::vector<Problem> new_warnings() { return engine_.new_warnings(); }
    std::vector<KernelLine> profile() const;

private:
    Cache cache_ = Cache::standard();
    std::optional<Samples> samples_;
    run::Engine engine_;
};

}  // namespace nefsim::python
