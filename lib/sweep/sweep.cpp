#include "sweep/sweep.hpp"

#include <filesystem>
#include <utility>

#include "run/checkpointer.hpp"
#include "run/result_layout.hpp"
#include "run/signals.hpp"
#include "sweep/crew.hpp"
#include "sweep/resume.hpp"

namespace nefsim::sweep {
namespace {

class FileRecorder : public Recorder {
public:
    FileRecorder(results::Writer& writer, run::Checkpointer& checkpointer)
        : writer_(writer), checkpointer_(checkpointer) {}

    void add_failure(std::size_t slot) override {
        results::Writer::Buffer buffer(writer_);
        buffer.set_outcome(slot, {results::RunStatus::failed});
        buffer.flush();
    }
    void simulate(run::Engine& engine, const std::function<bool()>& keep_going,
                  const run::Engine::Deliver& on_block) override {
        checkpointer_.simulate(engine, keep_going, on_block);
    }

private:
    results::Writer& writer_;
    run::Checkpointer& checkpointer_;
};

results::SweepLayout sweep_layout(const Models& models, const Job& job, std::uint64_t first, std::uint64_t count) {
    return {.id = models.identity().hex(),
            .total_runs = models.grid().runs(),
            .shard = job.shard,
            .shards = job.shards,
            .first_run = first,
            .runs = count,
            .keys = models.grid().columns(first, count),
            .seeds = models.seed_columns(first, count)};
}

Survey survey_shard(const Models& models, const Job& job) {
    const std::uint64_t total = models.grid().runs();
    const std::uint64_t first = job.shard * total / job.shards;
    const std::uint64_t count = (job.shard + 1) * total / job.shards - first;
    Survey found = survey(models, first, count, job.model.warn);
    found.layout.sweep = sweep_layout(models, job, first, count);
    return found;
}

results::Layout whole_layout(const Models& models, const Job& job, Survey& found, const Report& report) {
    results::Layout common = run::describe_source(models.read_base());
    const std::vector<InputFile> unordered = std::exchange(common.inputs, {});
    results::add_inputs(common.inputs, unordered);
    results::add_inputs(common.inputs, found.inputs);
    for (const auto& [probe, meaning] : found.layout.meanings) common.meanings[probe].labels = meaning.labels;
    common.sweep = std::move(found.layout.sweep);
    common.probes = std::move(found.layout.probes);
    common.arrays = std::move(found.layout.arrays);
    common.command = job.command;
    common.options = models.options();
    common.fit = job.fit;
    common.device = report.device;
    common.precision = report.precision;
    return common;
}

}  // namespace

results::Layout layout_without_runs(const Models& models, const Job& job, const Report& report) {
    Survey none{{.sweep = sweep_layout(models, job, 0, 0)}};
    return whole_layout(models, job, none, report);
}

Report run_sweep(Job job, const Cache& cache, run::Phases& phases) {
    Crew crew(job, cache);
    const Models models(job.model, job.design, cache);
    std::optional destination = job.claim_output();
    const run::SignalCleanup unlock([&] { destination.reset(); });
    Report report{{.output = destination->path(), .precision = job.model.planning.precision}};
    sweep_into(destination, job, models, crew, phases, report);
    return report;
}

void sweep_into(std::optional<results::Destination>& destination, const Job& job, const Models& models, Crew& crew,
                run::Phases& phases, Report& report) {
    std::optional<results::SweepReader> earlier;
    if (job.resume && std::filesystem::exists(report.output)) earlier.emplace(report.output);
    phases.end("read");

    Survey found = survey_shard(models, job);
    report.neurons = found.most_neurons;
    phases.end("check runs");
    const std::string checkpoint_path = checkpoint::path_beside(destination->target());
    Resumption resumption;
    if (earlier) resumption = find_resumption(*earlier, checkpoint_path, models, job, found);
    if (resumption.is_finished) {
        report.tally = results::Tally(earlier->outcomes());
        report.resumed = report.tally.runs;
        report.device = earlier->layout().device;
        return;
    }
    report.device = crew.device_names();
    phases.end("open device");

    checkpoint::Checkpoint start = empty_checkpoint(models, job, *found.layout.sweep);
    start.runs = std::move(resumption.runs);
    run::defer_stop_signals();
    results::Writer writer(std::move(*destination), whole_layout(models, job, found, report));
    if (earlier) {
        earlier->copy_runs(writer, resumption.under_way);
        writer.secure();  // the earlier file may be safe on the disk
    }
    earlier.reset();
    writer.publish();
    if (start.runs.empty()) checkpoint::remove(checkpoint_path);  // that of the file which has now been replaced
    Backlog backlog = backlog_of(std::move(found.families), start.runs, writer.outcomes());
    backlog.first_run = writer.layout().first_run();
    backlog.checkpoints = job.checkpoints;
    report.resumed = writer.layout().runs() - results::Tally(writer.outcomes()).pending();
    report.continued = backlog.resumed.size();
    run::Checkpointer checkpointer(checkpoint_path, std::move(start), job.checkpoints, writer, job.model.warn);
    phases.end("create file");
    report.setup_seconds = phases.total();

    FileRecorder recorder(writer, checkpointer);
    crew.simulate(models, std::move(backlog), recorder, report);
    phases.end("simulate");
    report.failure = checkpointer.finish();
    report.tally = results::Tally(writer.outcomes());
    phases.end("close file");
    report.run_seconds = phases.total() - report.setup_seconds;
}

}  // namespace nefsim::sweep
