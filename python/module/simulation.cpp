#include "python/module/simulation.hpp"

#include <unistd.h>

#include <cstdio>

#include "lower/lower.hpp"
#include "python/module/process.hpp"

namespace nefsim::python {
namespace {

void tell(const std::string& text, bool is_news) {
    if (is_news || isatty(STDERR_FILENO) != 0) std::fputs(("\n" + text + "\n").c_str(), stderr);
}

}  // namespace

Simulation::Simulation(const Network& network, const device::Context& context, const std::vector<Host>& hosts,
                       const Options& options)
    : engine_(context, {.cache = &cache_, .profiling = options.profiling, .tell = options.tells ? tell : nullptr}) {
    plan::Options planning = network.prepared().planning;
    planning.precision = options.float64 ? Precision::float64 : Precision::float32;
    planning.block_steps = options.block_steps;
    planning.steps = UINT32_MAX;  // a script does not say how long it will run
    const ir::Graph& graph = network.prepared().built.graph;
    run::Batch batch;
    auto& functions = batch.add(lower::make_plan(graph, context.device().target, planning), UINT64_MAX).host_functions;
    for (const Host& host : hosts) {
        functions.emplace_back([this, host, dt = graph.dt](std::uint64_t step, auto input, auto output) {
            if (!host.ahead) steps_called_ = step - 1;
            host.call(static_cast<double>(step) * dt, input, output);
        });
    }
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
    steps_called_ = 0;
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
