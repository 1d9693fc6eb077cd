#include "python/module/simulation.hpp"

#include "python/module/process.hpp"

namespace nefsim::python {

Simulation::Simulation(const Network& network, const device::Context& context, const Options& options,
                       std::vector<run::HostFunction> functions) {
    plan::Options planning = network.prepared().planning;
    planning.precision = options.float64 ? Precision::float64 : Precision::float32;
    planning.block_steps = options.block_steps;
    planning.steps = UINT32_MAX;  // a script does not say how long it will run
    run::PlannedModel model = run::plan_model(network.prepared().built.graph, context.device().limits, planning);
    samples_.emplace(model.plan);

    const KeptSignalHandlers handlers;
    run::Phases unreported;
    simulator_.emplace(context, std::move(model),
                       run::Simulator::Options{
                           .cache = &cache_, .profiling = options.profiling, .host_functions = std::move(functions)},
                       unreported);
}

void Simulation::advance(std::uint64_t steps, const std::function<void()>& between_blocks) {
    std::exception_ptr thrown;
    try {
        simulator_->advance(steps, *samples_, [&] {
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
    if (const std::optional<Error>& failure = simulator_->failure()) throw Error(*failure);
    if (thrown) std::rethrow_exception(thrown);
}

std::vector<Simulation::KernelLine> Simulation::profile() const {
    std::vector<KernelLine> lines;
    for (const run::KernelProfile& kernel : simulator_->kernel_profile()) {
        lines.emplace_back(kernel.name, kernel.launches, kernel.seconds, kernel.flops, kernel.bytes,
                           run::summarize_members(kernel.members, simulator_->model().members));
    }
    return lines;
}

}  // namespace nefsim::python
