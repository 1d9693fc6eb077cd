#include "sweep/batcher.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <unordered_set>
#include <utility>

#include "lower/lower.hpp"
#include "run/device_memory.hpp"
#include "run/signals.hpp"
#include "support/files.hpp"
#include "support/threads.hpp"
#include "sweep/stencil.hpp"

namespace nefsim::sweep {
namespace {

/// A run goes on to the end of the block in which it stops, and then that block is made again. On a CPU this costs more
/// than the launches of short blocks.
constexpr std::uint64_t block_before_stop = 255;

/// On a CPU, more runs than fill the cores only hide the cost of launches, which long runs do by themselves.
std::size_t runs_to_fill(const plan::Plan& plan, const target::Target& device) {
    const double worthwhile_seconds = device.tuning.batch_seconds;
    if (worthwhile_seconds == 0) return static_cast<std::size_t>(std::ceil(plan.runs_at_once));
    const double run_seconds = static_cast<double>(plan.options.steps) * plan.step_seconds;
    const double turns = std::clamp(std::floor(worthwhile_seconds / std::max(run_seconds, 1e-9)), 1.0, 64.0);
    return static_cast<std::size_t>(turns * std::ceil(std::min<double>(plan.runs_at_once, device.compute_units)));
}

/// Several loads are under way at once, each with a copy on the host.
std::uint64_t memory_budget(const target::Target& device) {
    constexpr std::uint64_t addressable = 4ULL << 30;
    return std::min({device.memory_bytes / 8, device.max_buffer_bytes / 2, host_memory() / 32, addressable});
}

/// A run that ends within a few blocks anyway is not worth the time and memory of keeping its graph.
bool is_worth_checkpoints(const plan::Plan& plan, std::uint64_t steps,
                          const std::optional<run::CheckpointOptions>& options) {
    constexpr double long_run_seconds = 0.02;
    constexpr double seconds_between_blocks = 50e-6;
    const double step_seconds = plan.step_seconds + seconds_between_blocks / plan.block_steps;
    return options &&
           (options->keep || static_cast<double>(steps) * step_seconds >= std::min(options->seconds, long_run_seconds));
}

}  // namespace

/// Takes runs from the front of `slots` until they fill the device or its memory.
class Batcher::LoadMaker {
public:
    LoadMaker(Batcher& batcher, const Family& family, const target::Target& device,
              std::span<const std::uint32_t> slots)
        : batcher_(batcher),
          models_(batcher.models_),
          family_(family),
          device_(device),
          slots_(slots),
          wanted_(slots.size()) {}

    std::size_t taken() const { return taken_; }

    Load make() {
        on_cores(slots_.size(), [this] {
            while (const std::optional<std::uint32_t> slot = claim()) add(*slot);
        });
        std::erase_if(put_off_, [this](std::uint32_t slot) { return stamp(slot); });
        std::atomic<std::size_t> next = 0;
        on_cores(put_off_.size(), [&] {
            for (std::size_t i = next++; i < put_off_.size(); i = next++) add(put_off_[i]);
        });
        const auto constants = std::make_shared<const plan::Constants>(pool_.take());
        for (auto& [digest, batch] : batches_) load_.batches.push_back(std::move(batch));
        for (run::Batch& batch : load_.batches) {
            batch.pool = constants;
            std::ranges::sort(batch.runs, {}, &run::Batch::Run::slot);
        }
        return std::move(load_);
    }

private:
    /// Runs that may differ only in their noise. Two are planned, and the others are stamped if that proves right.
    struct Repeats {
        std::size_t claimed = 0, planned = 0;
        std::optional<Stencil> stencil;
        bool is_proven = false;
    };

    void on_cores(std::size_t most, const std::function<void()>& work) const {
        family_.is_large ? work() : on_threads(std::min(core_count(), most), [&](std::size_t) { work(); });
    }

    std::uint64_t run_at(std::uint32_t slot) const { return batcher_.backlog_.first_run + slot; }
    Repeats& repeats_of(std::uint32_t slot) { return repeats_[run_at(slot) / models_.repeats()]; }

    /// The next slot that must be planned.
    std::optional<std::uint32_t> claim() {
        const std::scoped_lock lock(mutex_);
        const std::uint64_t pooled = pool_.size();
        while (taken_ < wanted_ && (taken_ == 0 || pooled + (taken_ + 1) * run_bytes_ <= memory_budget_)) {
            if (run::stop_signal() != 0) break;
            const std::uint32_t slot = slots_[taken_++];
            // Until a stencil is proven, each run may add to the pool, and so cannot be counted unplanned.
            if (repeats_of(slot).claimed++ < 2 || !has_proven_) return slot;
            put_off_.push_back(slot);
        }
        return {};
    }

    bool stamp(std::uint32_t slot) {
        const Repeats& repeats = repeats_of(slot);
        if (!repeats.is_proven) return false;
        std::vector<run::Batch::Run>& runs = batches_.at(repeats.stencil->batch()).runs;
        runs.push_back(repeats.stencil->stamp(models_.noise_seed_of(run_at(slot))));
        runs.back().slot = slot;
        return true;
    }

    void learn_from(const run::Batch::Run& run, const Digest& digest) {
        const auto slot = static_cast<std::uint32_t>(run.slot);
        Repeats& repeats = repeats_of(slot);
        if (++repeats.planned > 2) return;
        Stencil own(run, models_.noise_seed_of(run_at(slot)), digest);
        if (!repeats.stencil) {
            repeats.stencil = std::move(own);
        } else if (repeats.stencil->find_seeds(own, batches_.at(digest).plan->members)) {
            repeats.is_proven = has_proven_ = true;
        }
    }

    void add(std::uint32_t slot) {
        const std::uint64_t index = run_at(slot);
        try {
            const model::Description description = models_.read(index);
            const auto resumed = batcher_.backlog_.resumed.find(slot);
            if (resumed == batcher_.backlog_.resumed.end()) {
                plan_run(slot, description, models_.prepare(index, description).built, nullptr);
            } else {
                const checkpoint::Run saved = std::move(resumed->second);
                plan_run(slot, description, {.graph = *saved.graph}, saved.position);
            }
        } catch (const Error& error) {
            const std::scoped_lock lock(mutex_);
            if (error.code() == Exit::bad_input) {
                load_.failures.emplace_back(slot, error);
                return;
            }
            wanted_ = 0;
            throw Error(error.code(), models_.blame(error, index));
        }
        models_.forget_unused();
    }

    void plan_run(std::uint32_t slot, const model::Description& description, builder::Built built,
                  std::shared_ptr<const checkpoint::Position> start) {
        plan::Options options = models_.request().planning;
        options.steps = family_.most_steps;  // so that runs of different lengths get equal plans
        if (description.stop && device_.tuning.lanes == 1)
            options.steps = std::min(options.steps, std::max<std::uint64_t>(options.block_steps, block_before_stop));
        options.pool = &pool_;
        options.keeps_graph = keeps_graphs_;
        plan::Plan plan = lower::make_plan(std::move(built.graph), device_, options);
        const Digest digest = run::batch_digest(plan);
        if (!start && !is_worth_checkpoints(plan, family_.most_steps, batcher_.backlog_.checkpoints)) {
            plan.graph.reset();
            keeps_graphs_ = false;
        }

        const std::scoped_lock lock(mutex_);
        run::Batch& batch = batches_[digest];
        // Each thread has claimed a run before the size of any was known.
        const std::uint64_t bytes = run::DeviceMemory::bytes_a_run(plan);
        if (!batch.runs.empty() && (batch.runs.size() + 1) * bytes > memory_budget_) {
            load_.batches.push_back(std::exchange(batch, {}));
        }
        if (batch.runs.empty()) {
            run_bytes_ = std::max(run_bytes_, bytes);
            wanted_ = std::min(wanted_, std::max<std::size_t>(runs_to_fill(plan, device_), plan.least_runs));
        }
        if (plan.graph) count_kept(plan.contents);
        const bool has_repeats = models_.repeats() > 2 && !description.uses_trial && !plan.graph && !start;
        run::Batch::Run& run = batch.add(std::move(plan), description.steps());
        run.slot = slot;
        run.saved = std::move(built.saved);
        run.start = std::move(start);
        if (has_repeats) learn_from(run, digest);
    }

    /// Runs keep their weights in float64 for checkpoints, and may share all or none.
    void count_kept(const plan::Contents& contents) {
        for (const auto& [stand_in, values] : contents) {
            if (kept_.insert(values.get()).second) kept_bytes_ += values->size() * sizeof(double);
        }
        if (kept_bytes_ > host_memory() / 16) wanted_ = 0;
    }

    Batcher& batcher_;
    const Models& models_;
    const Family& family_;
    const target::Target& device_;
    std::span<const std::uint32_t> slots_;
    std::uint64_t memory_budget_ = memory_budget(device_);
    plan::ConstantPool pool_;
    std::atomic<bool> keeps_graphs_ = true;
    std::mutex mutex_;
    std::size_t wanted_;
    std::size_t taken_ = 0;
    std::uint64_t run_bytes_ = 0, kept_bytes_ = 0;
    std::unordered_set<const Array*> kept_;
    std::map<Digest, run::Batch> batches_;
    std::map<std::uint64_t, Repeats> repeats_;
    bool has_proven_ = false;
    std::vector<std::uint32_t> put_off_;
    Load load_;
};

Backlog backlog_of(std::vector<Family> families, const std::vector<checkpoint::Run>& saved,
                   const std::vector<results::RunOutcome>& outcomes) {
    const auto has_ended = [&](std::size_t slot) { return outcomes[slot].status != results::RunStatus::pending; };
    Backlog backlog;
    for (const checkpoint::Run& run : saved) {
        if (!has_ended(run.slot)) backlog.resumed[run.slot] = run;
    }
    for (Family& family : families) {
        std::map<std::uint64_t, std::vector<std::uint32_t>> by_step;
        std::erase_if(family.slots, [&](std::uint32_t slot) {
            const auto run = backlog.resumed.find(slot);
            if (run == backlog.resumed.end()) return has_ended(slot);
            by_step[run->second.position->snapshot.step].push_back(slot);
            return true;
        });
        for (auto& [step, slots] : by_step) {
            backlog.families.push_back({std::move(slots), family.most_steps, family.is_large});
        }
    }
    std::ranges::move(families, std::back_inserter(backlog.families));
    return backlog;
}

Batcher::Load Batcher::next(const target::Target& device) {
    const std::scoped_lock lock(mutex_);
    const std::vector<Family>& families = backlog_.families;
    for (; family_ < families.size() && position_ == families[family_].slots.size(); position_ = 0) ++family_;
    if (family_ == families.size()) return {};
    const std::span left = std::span(families[family_].slots).subspan(position_);
    LoadMaker maker(*this, families[family_], device, left.first(std::min(left.size(), most_runs_)));
    Load load = maker.make();
    position_ += maker.taken();
    return load;
}

}  // namespace nefsim::sweep
