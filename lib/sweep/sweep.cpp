#include "sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>
#include <utility>

#include "run/result_layout.hpp"
#include "run/resume.hpp"
#include "run/signals.hpp"
#include "sweep/crew.hpp"

namespace nefsim::sweep {
namespace {

using results::RunStatus;

[[noreturn]] void refuse_to_resume(const results::SweepReader& earlier, const std::string& cause) {
    throw Error(Exit::bad_input, fmt::format("cannot resume '{}': {}\nit was made by: {}\n"
                                             "repeat that command with --resume, or start again with --force instead",
                                             earlier.path(), cause, earlier.layout().command));
}

Survey survey_shard(const Models& models, const Job& job) {
    const std::uint64_t total = models.grid().runs();
    const std::uint64_t first = job.shard * total / job.shards;
    const std::uint64_t count = (job.shard + 1) * total / job.shards - first;
    Survey found = survey(models, first, count, job.model.warn);
    results::SweepLayout& layout = found.layout.sweep.emplace();
    layout.id = models.identity().hex();
    layout.total_runs = total;
    layout.shard = job.shard;
    layout.shards = job.shards;
    layout.first_run = first;
    layout.runs = count;
    layout.keys = models.grid().columns(first, count);
    return found;
}

results::Layout whole_layout(const Models& models, const Job& job, Survey& found, const Report& report) {
    results::Layout common = run::describe_source(models.read_base());
    const std::vector<InputFile> unordered = std::exchange(common.inputs, {});
    results::add_inputs(common.inputs, unordered);
    results::add_inputs(common.inputs, found.inputs);
    common.sweep = std::move(found.layout.sweep);
    common.probes = std::move(found.layout.probes);
    common.arrays = std::move(found.layout.arrays);
    common.command = job.command;
    common.options = run::decisive_options(job.model);
    common.device = report.device;
    common.precision = report.precision;
    return common;
}

std::string names_of(const std::vector<device::Device>& devices) {
    std::string names;
    for (const device::Device& device : devices) names += (names.empty() ? "" : ", ") + device.name;
    return names;
}

}  // namespace

results::Destination claim_output(const Job& job) {
    return results::Destination::claim(job.output, job.replace_output || job.resume, job.model.path);
}

void require_same_sweep(const results::SweepReader& earlier, const Models& models, const Job& job) {
    const results::SweepLayout& layout = earlier.sweep();
    if (layout.id != models.identity().hex()) {
        refuse_to_resume(earlier, "it is from a different sweep, with another model, other values or other options");
    }
    if (layout.shard != job.shard || layout.shards != job.shards) {
        refuse_to_resume(earlier, fmt::format("it is shard {}/{} of this sweep, and not {}/{}", layout.shard,
                                              layout.shards, job.shard, job.shards));
    }
}

void require_same_inputs(const results::SweepReader& earlier, const std::vector<InputFile>& inputs) {
    std::map<std::string_view, std::string_view> by_name;
    std::set<std::string_view> hashes;
    for (const InputFile& input : earlier.layout().inputs) {
        by_name[input.name] = input.hash;
        hashes.insert(input.hash);
    }
    // The first is the model itself, whose meaning is in the sweep's identity.
    for (std::size_t i = 1; i < inputs.size(); ++i) {
        // From another working folder, the files have other names.
        const auto named = by_name.find(inputs[i].name);
        if (named != by_name.end() ? named->second == inputs[i].hash : hashes.contains(inputs[i].hash)) continue;
        refuse_to_resume(earlier, fmt::format("'{}' has changed", inputs[i].name));
    }
}

Report run_sweep(const Job& job, const Cache& cache, run::Phases& phases) {
    const Crew crew(job.devices);
    const Models models(job.model, job.axes, cache);
    std::optional destination = claim_output(job);
    const run::SignalCleanup unlock([&] { destination.reset(); });
    Report report{.output = destination->path(), .precision = job.model.planning.precision};
    std::optional<results::SweepReader> earlier;
    if (job.resume && std::filesystem::exists(report.output)) earlier.emplace(report.output);
    phases.end("read");

    Survey found = survey_shard(models, job);
    report.neurons = found.most_neurons;
    phases.end("check runs");
    if (earlier) {
        require_same_sweep(*earlier, models, job);
        require_same_inputs(*earlier, found.inputs);
        report.tally = results::Tally(earlier->outcomes());
        report.resumed = report.tally.runs - report.tally.pending();
        report.device = earlier->layout().device;
        if (earlier->is_finished()) return report;
        for (const results::ProbeLayout& probe : earlier->layout().probes) found.layout.cover(probe);
    }
    report.device = names_of(crew.devices());
    phases.end("open device");

    run::defer_stop_signals();
    results::Writer writer(std::move(*destination), whole_layout(models, job, found, report));
    if (earlier) {
        earlier->copy_runs(writer);
        writer.secure();  // the earlier file may be safe on the disk
    }
    earlier.reset();
    writer.publish();
    for (Family& family : found.families) {
        std::erase_if(family.slots,
                      [&](std::size_t slot) { return writer.outcomes()[slot].status != RunStatus::pending; });
    }
    phases.end("create file");
    report.setup_seconds = phases.total();

    crew.work(job, models, cache, std::move(found.families), writer, report);
    phases.end("simulate");
    writer.finish();
    report.tally = results::Tally(writer.outcomes());
    phases.end("close file");
    report.run_seconds = phases.total() - report.setup_seconds;
    return report;
}

}  // namespace nefsim::sweep
