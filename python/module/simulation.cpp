#include "python/module/simulation.hpp"

#include "lower/lower.hpp"
#include "python/module/process.hpp"

namespace nefsim::python {

Simulation::Simulation(const Network& network, const device::Context& context, const Options& options,
                       std::vector<run::HostFunction> functions)
    : engine_(context, {.cache = &cache_, .profiling = options.profiling}) {
    plan::Options planning = network.prepared().planning;
    planning.precision = options.float64 ? Precision::float64 : Precision::float32;
    planning.block_steps = options.block_steps;
    planning.steps = UINT32_MAX;  // a script does not say how long it will run
    run::Batch batch;
    batch.add(lower::make_plan(network.prepared().built.graph, context.device().target, planning), UINT64_MAX)
        .host_functions = std::move(functions);
    samples_.emplace(*batch.plan);

    const KeptSignalHandlers handlers;
    run::Phases unreported;
    engine_.load(std::move(batch), unreported);
}

void Simulation::advance(std::uint64_t steps, const std::function<void()>& between_blocks) {
    const auto deliver = [this](std::span<const std::size_t>) { engine_.read(0, *samples_); };
    std::exception_ptr thrown;
    try {
        engine_.advance(steps, deliver, [&] {
            try {
                between_blocks();
            } catch (...) {
                thrown = std::current_exception();
            }
            return !thrown;
        });
    } catch (...) {
        thrown = std::current_exception();
    }
    // A bad value comes first, since it may be what made a host function throw.
    if (const std::optional<Error>& failure = engine_.run(0).failure) throw Error(*failure);
    if (thrown) std::rethrow_exception(thrown);
}

std::vector<Simulation::KernelLine> Simulation::profile() const {
    std::vector<KernelLine> lines;
    for (const run::KernelProfile& kernel : engine_.kernel_profile()) {
        lines.emplace_back(kernel.name, kernel.launches, kernel.seconds, kernel.flops, kernel.bytes,
                           run::summarize_members(kernel.members, engine_.batch().plan->members));
    }
    return lines;
}

}  // namespace nefsim::python
