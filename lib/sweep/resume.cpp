#include "sweep/resume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace nefsim::sweep {
namespace {

[[noreturn]] void refuse_to_resume(const results::SweepReader& earlier, const std::string& cause) {
    throw results::cannot_resume(earlier.path(),
                                 fmt::format("{}\nit was made by: {}\n"
                                             "repeat that command with --resume, or start again with --force instead",
                                             cause, earlier.layout().command));
}

std::string shard_name(const std::string& id, const results::SweepLayout& sweep) {
    return fmt::format("{} {}/{}", id, sweep.shard, sweep.shards);
}

void require_steps_for(const checkpoint::Run& run, const results::SweepReader& earlier, const Models& models) {
    const std::uint64_t index = earlier.sweep().first_run + run.slot;
    const std::uint64_t step = run.position->snapshot.step;
    if (const std::uint64_t steps = models.read(index).steps(); step > steps) {
        throw results::cannot_resume(
            earlier.path(),
            fmt::format("run {} has come to step {}, and the duration now makes only {} steps\ngive a longer one",
                        index, step, steps));
    }
}

/// Rows are counted along the times of all runs together, so with another duration they must keep their places.
void require_same_times(const results::SweepReader& earlier, const std::vector<checkpoint::Run>& runs,
                        const results::Layout& layout) {
    for (const results::ProbeLayout& then : earlier.layout().probes) {
        std::uint64_t rows = 0;
        for (const checkpoint::Run& run : runs) {
            if (run.rows.contains(then.name)) rows = std::max(rows, run.rows.at(then.name));
        }
        const std::vector<double>& now = layout.probes[layout.probe_named(then.name)].times;
        const auto is_same = [](double a, double b) {
            return a <= b * results::same_time && b <= a * results::same_time;
        };
        const auto same = std::ranges::mismatch(then.times, now, is_same).in1 - then.times.begin();
        if (then.has_events() || rows <= static_cast<std::uint64_t>(same)) continue;
        refuse_to_resume(earlier, fmt::format("another duration would move the rows of probe {}, whose times differ "
                                              "from run to run",
                                              then.name));
    }
}

}  // namespace

void require_same_sweep(const results::SweepReader& earlier, const Models& models, std::uint64_t shard,
                        std::uint64_t shards) {
    const results::SweepLayout& layout = earlier.sweep();
    if (layout.id != models.identity().hex()) {
        refuse_to_resume(earlier, "it is from a different sweep, with another model, other values or other options");
    }
    if (layout.shard != shard || layout.shards != shards) {
        refuse_to_resume(earlier, fmt::format("it is shard {}/{} of this sweep, and not {}/{}", layout.shard,
                                              layout.shards, shard, shards));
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

checkpoint::Checkpoint empty_checkpoint(const Models& models, const Job& job, const results::SweepLayout& sweep) {
    return {.source = {.sweep = shard_name(models.identity(Models::Duration::any).hex(), sweep)},
            .kept_for = job.checkpoints.keep ? shard_name(sweep.id, sweep) : ""};
}

Resumption find_resumption(const results::SweepReader& earlier, const std::string& path, const Models& models,
                           const Job& job, Survey& survey) {
    results::Layout& layout = survey.layout;
    const bool is_same = earlier.sweep().id == layout.sweep->id;
    Resumption found{.is_finished = is_same && earlier.is_finished()};
    checkpoint::Checkpoint saved;
    if (!found.is_finished && std::filesystem::exists(path)) saved = checkpoint::read(path);
    if (saved.source.sweep.empty()) saved = {};  // that of a single run, whose result the sweep has replaced
    const bool fits = saved.source.sweep == empty_checkpoint(models, job, *layout.sweep).source.sweep;
    const bool extends = !is_same && fits && saved.kept_for == shard_name(earlier.sweep().id, earlier.sweep());
    if (!extends) require_same_sweep(earlier, models, job.shard, job.shards);
    require_same_inputs(earlier, survey.inputs);
    for (const results::ProbeLayout& probe : earlier.layout().probes) {
        if (!extends || probe.has_events()) layout.cover(probe);
    }

    // With another duration, runs that have no checkpoint start again even if they had ended.
    results::Rows none;
    for (const results::ProbeLayout& probe : earlier.layout().probes) none[probe.name] = 0;
    for (std::size_t slot = 0; extends && slot < layout.runs(); ++slot) found.under_way[slot] = none;
    for (checkpoint::Run& run : saved.runs) {
        if (!fits || run.slot >= layout.runs()) {
            throw results::cannot_resume(earlier.path(), fmt::format("the checkpoint '{}' is of another sweep\n"
                                                                     "remove it, and unfinished runs start again",
                                                                     path));
        }
        const bool goes_on = extends || earlier.outcomes()[run.slot].status == results::RunStatus::pending;
        if (goes_on) {
            require_steps_for(run, earlier, models);
            found.under_way[run.slot] = run.rows;
        }
        if (goes_on || job.checkpoints.keep) found.runs.push_back(std::move(run));
    }
    if (extends) require_same_times(earlier, found.runs, layout);
    return found;
}

}  // namespace nefsim::sweep
