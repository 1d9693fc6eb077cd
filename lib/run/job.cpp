#include "run/job.hpp"

#include <utility>

#include "run/checkpointer.hpp"
#include "run/device_opener.hpp"
#include "run/result_layout.hpp"
#include "run/resume.hpp"
#include "run/signals.hpp"

namespace nefsim::run {
namespace {

/// Lets go of the description as soon as it can, since it holds the model's arrays once more.
ir::Graph build_graph(model::Description description, const Job& job, const Cache& cache, Phases& phases,
                      results::Layout& layout, Report& report) {
    builder::Built built = prepare(description, job.model, cache, phases).built;
    description = {};
    layout.build = built_arrays(built.saved);
    report.neurons = built.neurons;
    report.decoders_solved = built.decoders_solved;
    report.decoders_cached = built.decoders_cached;
    return std::move(built.graph);
}

/// A resumed run builds nothing: its decoders are those that it has had so far, whatever machine or release this is.
ir::Graph saved_graph(checkpoint::Checkpoint& saved, results::Layout& layout, Report& report) {
    layout.build = results::read_build(report.output);
    report.neurons = saved.neurons;
    report.resumed_at = saved.position.snapshot.step;
    return *std::exchange(saved.graph, nullptr);
}

PlannedModel plan_for_device(ir::Graph graph, const Job& job, const DeviceOpener& opener, Phases& phases,
                             results::Layout& layout, Report& report) {
    layout.arrays = learned_arrays(graph);
    phases.end("build");
    const device::Device& device = opener.device();
    phases.end("open device");

    plan::Options options = job.model.planning;
    options.steps = layout.steps;
    PlannedModel model = plan_model(std::move(graph), device.limits, options, true);
    layout.probes = probe_layouts(model.plan);
    report.device = layout.device = device.name;
    report.precision = layout.precision = options.precision;
    report.dt = model.dt;
    report.device_bytes = model.device_bytes();
    phases.end("plan");
    return model;
}

void advance_with_checkpoints(Engine& engine, ResultSink& sink, Checkpointer& checkpointer, const Job& job) {
    const std::uint64_t planned = engine.batch().model->plan.options.steps;
    const auto deliver = [&](std::span<const std::size_t>) { engine.read(0, sink); };
    for (;;) {
        bool has_begun = false;  // however short the period, a block lies between two checkpoints
        engine.advance(Engine::to_the_end, deliver, [&] {
            if (job.progress) job.progress(engine.step(), planned);
            return stop_signal() == 0 && !(std::exchange(has_begun, true) && checkpointer.is_due());
        });
        if (engine.is_done() || stop_signal() != 0) return;
        const std::optional<Error> failure = checkpointer.save(engine, sink);
        if (failure && job.model.warn) {
            job.model.warn({{}, failure->problems().at(0).message + "\nthe run goes on, and will try again"});
        }
    }
}

void simulate(Engine& engine, ResultSink& sink, Checkpointer& checkpointer, const Job& job, Phases& phases,
              Report& report) {
    advance_with_checkpoints(engine, sink, checkpointer, job);
    phases.end("simulate");

    report.steps = engine.step();
    report.stopped = engine.run(0).stopped;
    report.failure = engine.run(0).failure;
    if (report.failure) {
        report.status = results::Status::failed;
    } else if (!engine.is_done()) {
        report.status = results::Status::interrupted;
        report.signal = stop_signal();
        report.failure = checkpointer.save(engine, sink);
    } else {
        if (job.keep_checkpoint) report.failure = checkpointer.save(engine, sink);
        sink.add_learned(engine.finish(0, sink));
    }
    sink.finish(report.status, report.steps, report.stopped);
    if (report.status == results::Status::complete && !job.keep_checkpoint) checkpointer.remove();
    phases.end("close file");
}

}  // namespace

Report run_job(const Job& job, const Cache& cache, Phases& phases) {
    DeviceOpener opener(job.device);
    model::Description description = read_requested(job.model);
    std::optional<results::Destination> destination =
        results::Destination::claim(job.output, job.replace_output || job.resume, job.model.path);
    const SignalCleanup unlock([&] { destination.reset(); });
    results::Layout layout = describe_source(description);
    layout.command = job.command;
    layout.options = decisive_options(job.model);
    auto [finished, saved] = job.resume ? find_resumption(*destination, description, layout, job.model) : Resumption();
    if (finished) return *finished;
    phases.end("read");

    Report report;
    report.output = destination->path();
    if (saved) description = {};
    ir::Graph graph = saved ? saved_graph(*saved, layout, report)
                            : build_graph(std::move(description), job, cache, phases, layout, report);
    Batch batch;
    Batch::Run& run = batch.add(plan_for_device(std::move(graph), job, opener, phases, layout, report), layout.steps);
    if (saved) run.start = std::make_shared<checkpoint::Position>(std::move(saved->position));
    const device::Context context = opener.context();
    phases.end("open device");
    Engine engine(context, {.cache = &cache, .profiling = job.profiling});
    engine.load(std::move(batch), phases);
    std::optional<results::Progress> progress;
    if (saved) progress = {engine.step(), std::move(saved->rows)};

    defer_stop_signals();
    Checkpointer checkpointer(checkpoint::path_beside(destination->target()), source_of(layout), report.neurons,
                              job.checkpoint_seconds);
    ResultSink sink(std::move(*destination), std::move(layout), engine.batch().model->plan, progress);
    if (!progress) checkpointer.remove();  // that of a file which has now been replaced
    phases.end("create file");
    report.setup_seconds = phases.total();

    simulate(engine, sink, checkpointer, job, phases, report);
    report.run_seconds = phases.total() - report.setup_seconds;
    report.metrics = sink.metrics();
    report.program_cached = engine.program_was_cached();
    if (job.profiling) {
        report.kernels = engine.kernel_profile();
        report.members = engine.batch().model->members;
    }
    return report;
}

}  // namespace nefsim::run
