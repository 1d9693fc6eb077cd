#include "sweep/sweep.hpp"

#include <filesystem>
#include <utility>

#include "run/result_layout.hpp"
#include "run/resume.hpp"
#include "run/signals.hpp"
#include "sweep/crew.hpp"
#include "sweep/resume.hpp"

namespace nefsim::sweep {
namespace {

Survey survey_shard(const Models& models, const Job& job) {
    const std::uint64_t total = models.grid().runs();
    const std::uint64_t first = job.shard * total / job.shards;
    const std::uint64_t count = (job.shard + 1) * total / job.shards - first;
    Survey found = survey(models, first, count, job.model.warn);
    found.layout.sweep = {.id = models.identity().hex(),
                          .total_runs = total,
                          .shard = job.shard,
                          .shards = job.shards,
                          .first_run = first,
                          .runs = count,
                          .keys = models.grid().columns(first, count)};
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
    common.options = run::decisive_options(job.model);
    common.device = report.device;
    common.precision = report.precision;
    return common;
}

}  // namespace

Report run_sweep(const Job& job, const Cache& cache, run::Phases& phases) {
    const run::DeviceOpener opener(job.devices, job.model.warn);
    const Models models(job.model, job.axes, cache);
    std::optional destination = job.claim_output();
    const run::SignalCleanup unlock([&] { destination.reset(); });
    Report report{{.output = destination->path(), .precision = job.model.planning.precision}};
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
        return report;
    }
    for (const device::Device& device : opener.devices())
        report.device += (report.device.empty() ? "" : ", ") + device.name;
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
    report.resumed = writer.layout().runs() - results::Tally(writer.outcomes()).pending();
    report.continued = backlog.resumed.size();
    run::Checkpointer checkpointer(checkpoint_path, std::move(start), job.checkpoints, writer, job.model.warn);
    phases.end("create file");
    report.setup_seconds = phases.total();

    simulate_runs(opener, job, models, cache, std::move(backlog), writer, checkpointer, report);
    phases.end("simulate");
    report.failure = checkpointer.finish();
    report.tally = results::Tally(writer.outcomes());
    phases.end("close file");
    report.run_seconds = phases.total() - report.setup_seconds;
    return report;
}

}  // namespace nefsim::sweep
