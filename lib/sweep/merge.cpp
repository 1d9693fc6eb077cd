#include "sweep/merge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/sweep_reader.hpp"

namespace nefsim::sweep {
namespace {

/// What is kept of a shard while the others are read.
struct Shard {
    std::string path;
    results::SweepLayout layout;
    results::Tally tally;
    bool is_finished = false;

    std::uint64_t end() const { return layout.first_run + layout.runs; }
};

std::string runs_text(std::uint64_t first, std::uint64_t end) {
    return end - first == 1 ? fmt::format("run {}", first) : fmt::format("runs {} to {}", first, end - 1);
}

class Inspection {
public:
    explicit Inspection(const std::vector<std::string>& paths) {
        for (const std::string& path : paths) read(path);
        drop_foreign();
        std::ranges::stable_sort(shards_, {}, [](const Shard& shard) { return shard.layout.first_run; });
        for (const Shard& shard : shards_) require_finished(shard);
        require_each_run_once();
        if (!problems_.empty()) throw Error(Exit::bad_input, std::move(problems_));
    }

    /// In the order of their runs.
    const std::vector<Shard>& shards() const { return shards_; }

private:
    void complain(std::string message) { problems_.push_back({{}, std::move(message)}); }

    void read(const std::string& path) {
        try {
            const results::SweepReader reader(path);
            shards_.push_back({path, reader.sweep(), results::Tally(reader.outcomes()), reader.is_finished()});
            shards_.back().layout.keys.clear();
        } catch (const Error& error) {
            std::ranges::copy(error.problems(), std::back_inserter(problems_));
        }
    }

    /// The sweep is the one that most files are from.
    void drop_foreign() {
        if (shards_.empty()) return;
        std::map<std::string, std::size_t> votes;
        for (const Shard& shard : shards_) ++votes[shard.layout.id];
        const Shard typical =
            *std::ranges::max_element(shards_, {}, [&](const Shard& shard) { return votes[shard.layout.id]; });
        std::erase_if(shards_, [&](const Shard& shard) {
            if (shard.layout.id == typical.layout.id) return false;
            complain(
                fmt::format("'{}' is foreign: it is from a different sweep than '{}'\n"
                            "shards must have the same model, values and options",
                            shard.path, typical.path));
            return true;
        });
    }

    void require_finished(const Shard& shard) {
        if (shard.is_finished) return;
        complain(fmt::format(
            "'{}', shard {}/{}, is unfinished: it has {} of its {} runs\nrepeat its command with --resume", shard.path,
            shard.layout.shard, shard.layout.shards, shard.tally.runs - shard.tally.pending(), shard.tally.runs));
    }

    void require_each_run_once() {
        const Shard* furthest = nullptr;
        for (const Shard& shard : shards_) {
            if (shard.layout.runs == 0) continue;
            const std::uint64_t covered = furthest != nullptr ? furthest->end() : 0;
            report_missing(covered, shard.layout.first_run);
            if (furthest != nullptr && shard.layout.first_run < covered) {
                complain(fmt::format("'{}', shard {}/{}, is a duplicate: '{}' has {} too\ngive each shard once",
                                     shard.path, shard.layout.shard, shard.layout.shards, furthest->path,
                                     runs_text(shard.layout.first_run, std::min(covered, shard.end()))));
            }
            if (shard.end() > covered) furthest = &shard;
        }
        if (!shards_.empty()) report_missing(furthest != nullptr ? furthest->end() : 0, shards_[0].layout.total_runs);
    }

    void report_missing(std::uint64_t first, std::uint64_t end) {
        if (first >= end) return;
        const results::SweepLayout& layout = shards_[0].layout;
        const auto shard_of = [&](std::uint64_t run) { return ((run + 1) * layout.shards - 1) / layout.total_runs; };
        const std::string which =
            shard_of(first) == shard_of(end - 1)
                ? fmt::format("shard {}/{} is", shard_of(first), layout.shards)
                : fmt::format("shards {0}/{2} to {1}/{2} are", shard_of(first), shard_of(end - 1), layout.shards);
        complain(fmt::format("{} missing: no file has {}", which, runs_text(first, end)));
    }

    std::vector<Shard> shards_;
    std::vector<Problem> problems_;
};

/// A sweep's identity covers only the files of run 0. The first input is the model, and the others are sorted.
void require_same_files(const results::SweepReader& shard, const std::vector<InputFile>& known) {
    if (known.empty()) return;
    const std::vector<InputFile>& inputs = shard.layout().inputs;
    for (std::size_t i = 1; i < inputs.size(); ++i) {
        const InputFile& input = inputs[i];
        const auto same = std::ranges::lower_bound(known.begin() + 1, known.end(), input.name, {}, &InputFile::name);
        if (same == known.end() || same->name != input.name || same->hash == input.hash) continue;
        throw Error(Exit::bad_input,
                    fmt::format("'{}' is foreign: it read another version of '{}' than an earlier shard\n"
                                "make the shards that have the old one again, with --force",
                                shard.path(), input.name));
    }
}

void add_shard(const results::SweepReader& shard, results::Layout& common) {
    const results::SweepLayout& part = shard.sweep();
    if (!common.sweep) {
        common = shard.layout();
        common.sweep = {.id = part.id,
                        .total_runs = part.total_runs,
                        .runs = part.total_runs,
                        .keys = part.keys,
                        .seeds = part.seeds};
        return;
    }
    results::SweepLayout& whole = *common.sweep;
    const auto fits = [](const results::KeyColumn& a, const results::KeyColumn& b) {
        return a.kind == b.kind && a.numbers.rank() == b.numbers.rank() &&
               (a.numbers.rank() == 0 ||
                std::equal(a.numbers.shape.begin() + 1, a.numbers.shape.end(), b.numbers.shape.begin() + 1));
    };
    if (!std::ranges::equal(whole.keys, part.keys, fits) || whole.seeds.size() != part.seeds.size() ||
        part.total_runs != whole.total_runs || shard.layout().precision != common.precision) {
        throw Error(Exit::bad_input, fmt::format("'{}' has been changed since it was written", shard.path()));
    }
    for (std::size_t i = 0; i < part.keys.size(); ++i) whole.keys[i].append(part.keys[i]);
    for (std::size_t i = 0; i < part.seeds.size(); ++i) whole.seeds[i].append(part.seeds[i]);
    require_same_files(shard, common.inputs);
    results::add_inputs(common.inputs, shard.layout().inputs);
    if (common.device.find(shard.layout().device) == std::string::npos) common.device += ", " + shard.layout().device;
    for (const results::ProbeLayout& probe : shard.layout().probes) common.cover(probe);
    for (const auto& [probe, meaning] : shard.layout().meanings) common.cover_labels(probe, meaning.labels);
    for (const results::ArrayLayout& array : shard.layout().arrays) common.cover(array);
}

}  // namespace

results::Tally merge(const std::vector<std::string>& paths, results::Destination destination,
                     const std::string& command) {
    const Inspection inspection(paths);
    results::Layout common;
    for (const Shard& shard : inspection.shards()) add_shard(results::SweepReader(shard.path), common);
    common.command = command;

    results::Writer writer(std::move(destination), std::move(common));
    for (const Shard& shard : inspection.shards()) results::SweepReader(shard.path).copy_runs(writer);
    writer.secure();  // the shards may be deleted next
    writer.finish();
    return results::Tally(writer.outcomes());
}

}  // namespace nefsim::sweep
