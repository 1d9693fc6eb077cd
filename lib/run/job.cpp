#include "run/job.hpp"

#include <utility>

#include "run/device_opener.hpp"
#include "run/result_layout.hpp"
#include "run/result_sink.hpp"
#include "run/signals.hpp"
#include "run/simulator.hpp"

namespace nefsim::run {
namespace {

results::Destination claim_output(const Job& job) {
    return job.output.empty() ? results::Destination::first_free(job.model.path)
                              : results::Destination::named(job.output, job.replace_output);
}

/// Lets go of the description and of the graph as soon as it can, since they hold the model's arrays once more.
PlannedModel build_and_plan(model::Description description, const Job& job, const Cache& cache,
                            const DeviceOpener& opener, Phases& phases, results::Layout& layout, Report& report) {
    PreparedModel prepared = prepare(description, job.model, cache, phases);
    builder::Built& built = prepared.built;
    layout = describe_source(std::exchange(description, {}));
    layout.command = job.command;
    layout.build = built_arrays(built.saved);
    layout.learned = learned_layouts(built.graph);
    report.neurons = built.neurons;
    report.decoders_solved = built.decoders_solved;
    report.decoders_cached = built.decoders_cached;
    phases.end("build");

    const device::Device& device = opener.device();
    phases.end("open device");

    PlannedModel model = plan_model(std::move(built.graph), device.limits, prepared.planning);
    layout.probes = probe_layouts(model.plan);
    report.device = layout.device = device.name;
    report.precision = layout.precision = result_precision(prepared.planning.precision);
    report.dt = model.dt;
    report.device_bytes = model.device_bytes();
    phases.end("plan");
    return model;
}

void simulate(Simulator& simulator, ResultSink& sink, const Job& job, Phases& phases, Report& report) {
    const std::uint64_t planned = simulator.model().plan.options.steps;
    simulator.advance(planned, sink, [&] {
        if (job.progress) job.progress(simulator.step(), planned);
        return stop_signal() == 0;
    });
    phases.end("simulate");

    report.steps = simulator.step();
    report.stopped = simulator.stopped();
    report.failure = simulator.failure();
    if (report.failure) {
        report.status = results::Status::failed;
    } else if (report.steps < planned && !report.stopped) {
        report.status = results::Status::interrupted;
        report.signal = stop_signal();
    } else {
        simulator.finish(sink);
        sink.add_learned(simulator.learned());
    }
    sink.finish(report.status, report.steps, report.stopped);
    phases.end("close file");
}

}  // namespace

Report run_job(const Job& job, const Cache& cache, Phases& phases) {
    DeviceOpener opener(job.device);
    model::Description description = read_requested(job.model);
    std::optional<results::Destination> destination = claim_output(job);
    const SignalCleanup unlock([&] { destination.reset(); });
    phases.end("read");

    Report report;
    report.output = destination->path();
    results::Layout layout;
    PlannedModel model = build_and_plan(std::move(description), job, cache, opener, phases, layout, report);
    const device::Context context = opener.context();
    phases.end("open device");
    Simulator simulator(context, std::move(model), {.cache = &cache, .profiling = job.profiling}, phases);

    defer_stop_signals();
    ResultSink sink(std::move(*destination), std::move(layout), simulator.model().plan);
    phases.end("create file");
    report.setup_seconds = phases.total();

    simulate(simulator, sink, job, phases, report);
    report.run_seconds = phases.total() - report.setup_seconds;
    report.metrics = sink.metrics();
    report.program_cached = simulator.program_was_cached();
    if (job.profiling) {
        report.kernels = simulator.kernel_profile();
        report.members = simulator.model().members;
    }
    return report;
}

}  // namespace nefsim::run
