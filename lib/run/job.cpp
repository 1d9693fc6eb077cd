#include "run/job.hpp"

#include <utility>

#include "lower/lower.hpp"
#include "results/read/result.hpp"
#include "run/checkpointer.hpp"
#include "run/device_solver.hpp"
#include "run/result_layout.hpp"
#include "run/resume.hpp"
#include "run/signals.hpp"

namespace nefsim::run {
namespace {

/// Lets go of the description as soon as it can, since it holds the model's arrays once more.
ir::Graph build_graph(model::Description description, const Job& job, const Cache& cache, const DeviceOpener& opener,
                      Phases& phases, results::Layout& layout, Report& report) {
    DeviceSolver solver(opener, cache);
    ModelRequest request = job.model;
    request.accelerator = &solver;
    builder::Built built = prepare(description, request, cache, phases).built;
    if (job.profiling) {
        for (const auto& [name, seconds] : built.seconds) report.member_figures.build_seconds[name] += seconds;
    }
    description = {};
    for (const builder::SavedArray& saved : built.saved) layout.build.push_back({build_path(saved), saved.values});
    report.neurons = built.neurons;
    report.decoders_solved = built.decoders_solved;
    report.decoders_cached = built.decoders_cached;
    return std::move(built.graph);
}

/// A resumed run builds nothing: its decoders are those that it has had so far, whatever machine or release this is.
ir::Graph saved_graph(checkpoint::Checkpoint& saved, results::Layout& layout, Report& report) {
    layout.build = results::read_build(report.output);
    report.neurons = saved.neurons;
    report.resumed_at = saved.runs[0].position->snapshot.step;
    return *std::exchange(saved.runs[0].graph, nullptr);
}

plan::Plan plan_for_device(ir::Graph graph, const Job& job, const DeviceOpener& opener, Phases& phases,
                           results::Layout& layout, Report& report) {
    layout.arrays = learned_arrays(graph);
    phases.end("build");
    const device::Device& device = opener.devices()[0];
    phases.end("open device");

    plan::Options options = job.model.planning;
    options.steps = layout.steps;
    options.keeps_graph = true;
    options.counts_members = job.profiling;
    plan::Plan plan = lower::make_plan(std::move(graph), device.target, options);
    layout.probes = probe_layouts(plan);
    report.device = layout.device = device.name;
    report.precision = layout.precision = options.precision;
    report.dt = plan.dt;
    report.device_bytes = plan.device_bytes();
    phases.end("plan");
    return plan;
}

std::map<std::string, std::uint64_t> probe_bytes(const Report& report) {
    constexpr std::uint64_t event_bytes = sizeof(double) + sizeof(std::uint32_t);
    std::map<std::string, std::uint64_t> bytes;
    const results::Result result(report.output);
    for (const results::StoredProbe& probe : result.probes())
        bytes[probe.name] =
            probe.rows * (probe.has_events() ? event_bytes : probe.width() * real_bytes(report.precision));
    return bytes;
}

void simulate(Engine& engine, results::Writer& writer, Checkpointer& checkpointer, const Job& job, Phases& phases,
              Report& report) {
    checkpointer.simulate(engine, [&] {
        if (job.progress) job.progress(engine.step(), engine.batch().runs[0].steps);
        return true;
    });
    phases.end("simulate");

    const Engine::Run& run = engine.run(0);
    report.status = results::Tally(writer.outcomes()).status();
    report.steps = run.step;
    report.stopped = run.stopped;
    if (!run.has_ended) report.signal = stop_signal();
    report.metrics = writer.metrics();
    report.failure = checkpointer.finish();
    if (run.failure) report.failure = run.failure;
    phases.end("close file");
}

}  // namespace

Report run_job(const Job& job, const Cache& cache, Phases& phases) {
    const DeviceOpener opener(job.devices.empty() ? "" : job.devices.back(), job.model.warn);
    model::Description description = read_requested(job.model);
    std::optional destination = job.claim_output();
    const SignalCleanup unlock([&] { destination.reset(); });
    results::Layout layout = describe_source(description);
    layout.command = job.command;
    layout.options = decisive_options(job.model);
    auto [finished, saved] = job.resume ? find_resumption(*destination, description, layout, job.model) : Resumption();
    if (finished) return *finished;
    phases.end("read");

    Report report;
    report.output = destination->path();
    if (job.profiling) {
        for (const model::Connection& connection : description.connections)
            report.member_figures.posts[connection.name] = description.name_of(connection.post);
    }
    if (saved) description = {};
    ir::Graph graph = saved ? saved_graph(*saved, layout, report)
                            : build_graph(std::move(description), job, cache, opener, phases, layout, report);
    Batch batch;
    Batch::Run& run = batch.add(plan_for_device(std::move(graph), job, opener, phases, layout, report), layout.steps);
    if (saved) run.start = std::move(saved->runs[0].position);
    const device::Context& context = opener.context(0);
    phases.end("open device");
    Engine engine(context, {.cache = &cache, .profiling = job.profiling, .tell = job.tell});
    engine.load(std::move(batch), phases);

    defer_stop_signals();
    const std::string checkpoint_path = checkpoint::path_beside(destination->target());
    checkpoint::Checkpoint start{source_of(layout), report.neurons};
    results::Writer writer =
        saved ? results::Writer(std::move(*destination), std::move(layout), {engine.step(), saved->runs[0].rows})
              : results::Writer(std::move(*destination), std::move(layout));
    if (!saved) {
        writer.publish();
        checkpoint::remove(checkpoint_path);  // that of the file which has now been replaced
    }
    Checkpointer checkpointer(checkpoint_path, std::move(start), job.checkpoints, writer, job.model.warn);
    phases.end("create file");
    report.setup_seconds = phases.total();

    simulate(engine, writer, checkpointer, job, phases, report);
    report.run_seconds = phases.total() - report.setup_seconds;
    report.program_cached = engine.program_was_cached();
    report.general_steps = engine.general_steps();
    if (job.profiling) {
        report.kernels = engine.kernel_profile();
        report.members = engine.batch().plan->members;
        report.member_figures.device_bytes = engine.batch().plan->member_bytes;
        report.member_figures.probe_bytes = probe_bytes(report);
    }
    return report;
}

}  // namespace nefsim::run
