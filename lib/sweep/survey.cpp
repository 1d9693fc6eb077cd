#include "sweep/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <set>
#include <utility>

#include "run/result_layout.hpp"
#include "run/schedule.hpp"
#include "support/files.hpp"
#include "support/threads.hpp"

namespace nefsim::sweep {
namespace {

constexpr std::size_t most_reported = 10;

results::ProbeLayout with_times(const ir::Recording& probe, std::uint64_t steps, double dt) {
    results::ProbeLayout layout = run::probe_layout(probe, steps);
    const ir::Sampling& sampling = probe.sampling;
    const std::uint64_t rows = layout.rows;
    if (rows > host_memory() / 64) {
        throw Error(Exit::no_resources, fmt::format("the probe {} has {} samples a run, too many for a sweep\n"
                                                    "use sample_every, reduce or a window on it, or fewer steps",
                                                    probe.name, rows));
    }
    for (std::uint64_t step = 0; layout.times.size() < rows;) {
        step = run::kept_step(sampling, run::kept_until(sampling, step));
        if (probe.reduction != Reduction::none) step = run::planned_row_step(sampling, step, steps);
        layout.times.push_back(static_cast<double>(step) * dt);
    }
    return layout;
}

Digest structure_of(const ir::Graph& graph) {
    std::vector<std::uint64_t> sizes;
    std::string names;
    for (const ir::Member& member : graph.members) names.append(member.name).push_back('\n');
    for (const ir::Signal& signal : graph.signals) sizes.push_back(signal.size);
    Digest digest;
    for (const ir::Operator& op : graph.operators) {
        sizes.push_back(op.kind.index());
        if (const auto* neurons = op.as<ir::Neurons>()) sizes.push_back(neurons->count);
        if (const auto* product = op.as<ir::LearnedProduct>()) digest.add_all(product->weights->shape);
        if (const auto* probe = op.as<ir::Probe>()) {
            const auto& [name, shape, sampling, reduction, event_height] = probe->recording;
            digest.add(sampling.period).add_all(shape).add(reduction).add(event_height > 0);
            sizes.insert(sizes.end(), {sampling.start, sampling.end, sampling.part_steps});
        }
    }
    return digest.add(graph.dt).add(names).add_all(sizes);
}

class Surveyor {
public:
    Surveyor(const Models& models, std::uint64_t first, run::Warn warn)
        : models_(models), first_(first), user_warn_(std::move(warn)) {}

    Survey take(std::uint64_t count) && {
        std::vector<Stretch> stretches;
        for (std::uint64_t slot = 0; slot < count; slot = stretches.back().end) {
            const std::uint64_t left = models_.repeats() - (first_ + slot) % models_.repeats();
            stretches.push_back(
                {static_cast<std::uint32_t>(slot), static_cast<std::uint32_t>(std::min(slot + left, count))});
        }
        for (; !stretches.empty(); stretches = std::exchange(unlike_, {})) visit_all(std::move(stretches));
        throw_failures();
        for (auto& [structure, family] : families_) {
            std::ranges::sort(family.slots);
            survey_.families.push_back(std::move(family));
        }
        std::ranges::sort(survey_.families, {}, [](const Family& family) { return family.slots.front(); });
        return std::move(survey_);
    }

private:
    /// Slots that may differ only in their noise, so that the first speaks for all.
    struct Stretch {
        std::uint32_t first = 0, end = 0;
    };

    void visit_all(std::vector<Stretch> stretches) {
        std::ranges::sort(stretches, {}, &Stretch::first);
        std::atomic<std::size_t> next = 0;
        on_threads(std::min(core_count(), stretches.size()), [&](std::size_t) {
            for (std::size_t i = next++; i < stretches.size() && !has_enough_failures_; i = next++)
                visit(stretches[i], false);
        });
        std::ranges::sort(large_, {}, &Stretch::first);
        for (const Stretch stretch : std::exchange(large_, {})) {
            if (!has_enough_failures_) visit(stretch, true);
        }
    }

    void visit(Stretch stretch, bool has_all_cores) {
        const std::uint32_t slot = stretch.first;
        try {
            const model::Description description = models_.read(first_ + slot, warn_);
            if (has_all_cores || !is_large(description)) {
                add(stretch, description, models_.check(first_ + slot, description, warn_));
                models_.forget_unused();
            } else {
                const std::scoped_lock lock(mutex_);
                large_.push_back(stretch);
            }
        } catch (const Error& error) {
            const std::scoped_lock lock(mutex_);
            failures_.emplace(slot, error);
            has_enough_failures_ = failures_.size() >= most_reported;
        }
    }

    void add(Stretch stretch, const model::Description& description, const builder::Built& built) {
        const Digest structure = structure_of(built.graph);
        Digest needs = Digest(structure).add(description.steps());
        for (const builder::SavedArray& saved : built.saved) needs.add_all(saved.values->shape);
        for (const results::ArrayLayout& array : run::learned_arrays(built.graph))
            needs.add(array.path).add_all(array.shape);
        for (const InputFile& input : description.inputs) needs.add(input.name);

        const std::scoped_lock lock(mutex_);
        Family& family = families_[structure];
        for (const model::Probe& probe : description.probes) survey_.layout.cover_labels(probe.name, probe.labels);
        for (std::uint32_t slot = stretch.first; slot < stretch.end; ++slot) {
            if (slot > stretch.first && description.uses_trial) {
                unlike_.push_back({slot, slot + 1});
            } else {
                family.slots.push_back(slot);
            }
        }
        if (!covered_.insert(needs).second) return;
        family.most_steps = std::max(family.most_steps, description.steps());
        family.is_large = is_large(description);
        survey_.most_neurons = std::max(survey_.most_neurons, built.neurons);
        results::add_inputs(survey_.inputs, description.inputs);
        cover(built, description.steps());
    }

    void cover(const builder::Built& built, std::uint64_t steps) {
        results::Layout& layout = survey_.layout;
        for (const ir::Operator& op : built.graph.operators) {
            const auto* probe = op.as<ir::Probe>();
            if (probe != nullptr && probe->stored) layout.cover(with_times(probe->recording, steps, built.graph.dt));
        }
        for (const results::ArrayLayout& array : run::learned_arrays(built.graph)) layout.cover(array);
        for (const builder::SavedArray& saved : built.saved)
            layout.cover(results::ArrayLayout{run::build_path(saved), saved.values->shape});
    }

    /// A mistake that many runs have is reported for the first.
    void throw_failures() const {
        if (failures_.empty()) return;
        std::set<std::string> seen;
        std::vector<Problem> problems;
        for (const auto& [slot, error] : failures_) {
            if (seen.size() == most_reported || !seen.insert(error.what()).second) continue;
            std::ranges::move(models_.blame(error, first_ + slot), std::back_inserter(problems));
        }
        throw Error(failures_.begin()->second.code(), std::move(problems));
    }

    void warn_once(const Problem& problem) {
        const std::scoped_lock lock(mutex_);
        if (user_warn_ && warned_.size() < most_reported && warned_.insert(problem.message).second) user_warn_(problem);
    }

    const Models& models_;
    std::uint64_t first_;
    run::Warn user_warn_;
    run::Warn warn_ = [this](const Problem& problem) { warn_once(problem); };
    std::mutex mutex_;
    Survey survey_;
    std::map<Digest, Family> families_;
    std::set<Digest> covered_;
    std::vector<Stretch> large_, unlike_;  // still to be visited
    std::map<std::uint32_t, Error> failures_;
    std::atomic<bool> has_enough_failures_ = false;
    std::set<std::string> warned_;
};

}  // namespace

Survey survey(const Models& models, std::uint64_t first, std::uint64_t count, const run::Warn& warn) {
    return Surveyor(models, first, warn).take(count);
}

}  // namespace nefsim::sweep
