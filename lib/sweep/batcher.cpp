#include "sweep/batcher.hpp"

#include <algorithm>
#include <cmath>

#include "plan/constant_pool.hpp"
#include "run/device_memory.hpp"
#include "run/signals.hpp"
#include "support/files.hpp"
#include "sweep/threads.hpp"

namespace nefsim::sweep {
namespace {

/// On a CPU, more runs than fill the cores only hide the cost of launches, which long runs do by themselves.
std::size_t runs_to_fill(const plan::Plan& plan, const plan::DeviceLimits& device) {
    if (!device.is_cpu) return static_cast<std::size_t>(std::ceil(plan.runs_at_once));
    constexpr double worthwhile_seconds = 0.02;
    const double run_seconds = static_cast<double>(plan.options.steps) * plan.step_seconds;
    const double turns = std::clamp(std::floor(worthwhile_seconds / std::max(run_seconds, 1e-9)), 1.0, 64.0);
    return static_cast<std::size_t>(turns * std::ceil(std::min<double>(plan.runs_at_once, device.compute_units)));
}

/// Several loads are under way at once, each with a copy on the host.
std::uint64_t memory_budget(const plan::DeviceLimits& device) {
    constexpr std::uint64_t addressable = 4ULL << 30;
    return std::min({device.memory_bytes / 8, device.max_buffer_bytes / 2, host_memory() / 32, addressable});
}

/// Takes runs from the front of `slots` until they fill the device or its memory.
class LoadMaker {
public:
    LoadMaker(const Models& models, std::uint64_t first_run, const Family& family, const plan::DeviceLimits& device,
              std::span<const std::uint32_t> slots)
        : models_(models),
          first_run_(first_run),
          family_(family),
          device_(device),
          slots_(slots),
          wanted_(slots.size()) {}

    std::size_t taken() const { return taken_; }

    Batcher::Load make() {
        const auto work = [this](std::size_t) {
            while (const std::optional<std::uint32_t> slot = claim()) add(*slot);
        };
        if (family_.is_large) {
            work(0);
        } else {
            on_threads(std::min(core_count(), slots_.size()), work);
        }
        const auto constants = std::make_shared<const std::vector<std::byte>>(pool_.take());
        for (auto& [digest, batch] : batches_) {
            batch.constants = constants;
            std::ranges::sort(batch.runs, {}, &run::Batch::Run::slot);
            load_.batches.push_back(std::move(batch));
        }
        return std::move(load_);
    }

private:
    std::optional<std::uint32_t> claim() {
        const std::scoped_lock lock(mutex_);
        const bool is_full =
            taken_ >= wanted_ || (taken_ > 0 && pool_.size() + (taken_ + 1) * run_bytes_ > memory_budget(device_));
        if (is_full || run::stop_signal() != 0) return {};
        return slots_[taken_++];
    }

    void add(std::uint32_t slot) {
        try {
            plan_run(slot, models_.prepare(models_.read(first_run_ + slot)));
        } catch (const Error& error) {
            const std::scoped_lock lock(mutex_);
            if (error.code() == Exit::bad_input) {
                load_.failures.emplace_back(slot, error);
                return;
            }
            wanted_ = 0;
            throw Error(error.code(), models_.blame(error, first_run_ + slot));
        }
        models_.forget_unused();
    }

    void plan_run(std::uint32_t slot, run::PreparedModel prepared) {
        plan::Options options = prepared.planning;
        options.steps = family_.most_steps;  // so that runs of different lengths get equal plans
        options.pool = &pool_;
        run::PlannedModel model = run::plan_model(std::move(prepared.built.graph), device_, options);
        plan::Plan& plan = model.plan;
        plan.options.pool = nullptr;
        const Digest digest = run::batch_digest(plan);

        const std::scoped_lock lock(mutex_);
        run::Batch& batch = batches_[digest];
        if (batch.runs.empty()) {
            run_bytes_ = std::max(run_bytes_, run::DeviceMemory::bytes_a_run(model));
            wanted_ = std::min(wanted_, runs_to_fill(plan, device_));
        }
        run::Batch::Run& run = batch.add(std::move(model), prepared.planning.steps);
        run.slot = slot;
        run.saved = std::move(prepared.built.saved);
    }

    const Models& models_;
    std::uint64_t first_run_;
    const Family& family_;
    const plan::DeviceLimits& device_;
    std::span<const std::uint32_t> slots_;
    plan::ConstantPool pool_;
    std::mutex mutex_;
    std::size_t wanted_;
    std::size_t taken_ = 0;
    std::uint64_t run_bytes_ = 0;
    std::map<Digest, run::Batch> batches_;
    Batcher::Load load_;
};

}  // namespace

Batcher::Batcher(const Models& models, std::uint64_t first_run, std::vector<Family> families, std::size_t most_runs)
    : models_(models), first_run_(first_run), families_(std::move(families)), most_runs_(most_runs) {}

Batcher::Load Batcher::next(const plan::DeviceLimits& device) {
    const std::scoped_lock lock(mutex_);
    for (; family_ < families_.size() && position_ == families_[family_].slots.size(); position_ = 0) ++family_;
    if (family_ == families_.size()) return {};
    const std::span left = std::span(families_[family_].slots).subspan(position_);
    LoadMaker maker(models_, first_run_, families_[family_], device, left.first(std::min(left.size(), most_runs_)));
    Load load = maker.make();
    position_ += maker.taken();
    return load;
}

}  // namespace nefsim::sweep
