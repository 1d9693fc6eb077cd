// What an engine runs on: a batch's memory, and its kernels as they become available.
#include <algorithm>
#include <utility>

#include "codegen/program.hpp"
#include "plan/details.hpp"
#include "run/engine.hpp"

namespace nefsim::run {

void Engine::load(Batch batch, Phases& phases) {
    launcher_.reset();
    mailbox_.reset();
    batch_ = std::move(batch);
    const Digest key = codegen::program_digest(plan()).add(batch_.fixed_weights().sizes.size());
    phases.end("generate");
    // Each batch of a sweep would pay for a thread, and seldom needs a compiler.
    const bool is_first = supply_ == nullptr;
    std::future<Kernels> kernels = std::async(is_first && allows_threads() ? std::launch::async : std::launch::deferred,
                                              [&] { return find_kernels(key); });
    upload();
    phases.end("upload");
    if (!desk_ && std::ranges::any_of(plan().details->kernels, &plan::Kernel::meets_host))
        desk_.emplace(context_, queue_);
    launcher_.emplace(context_, plan(), memory_.arenas(), desk_ ? desk_->on_device() : device::Buffer(),
                      options_.profiling, static_cast<std::uint32_t>(batch_.runs.size()),
                      trusts_barriers_ ? context_.device().target.compute_units : 0);
    launcher_->use(kernels.get(), queue_);
    if (is_first || !program_was_cached()) launcher_->warm_up(queue_, slots_[0].probes.on_device());
    general_steps_ = 0;
    phases.end("compile");

    const Digest paced = Digest(key).add(plan().block_steps).add(plan().step_seconds).add(batch_.runs.size());
    if (std::exchange(paced_, paced) != paced) pacer_.emplace(plan());
    if (has_mailbox()) {
        mailbox_.emplace(queue_, memory_.shared().state + plan().details->mailbox.value_or(0) * plan().real_bytes(),
                         context_.device().target.compute_units > 1);
    }
    host_.emplace(context_, queue_, memory_, batch_, mailbox_ ? &*mailbox_ : nullptr, desk_ ? &*desk_ : nullptr);
    if (plan().needs_replays(plan().has_resident && trusts_barriers_)) {
        if (host_->takes_turns()) throw std::logic_error("the calls of a host function cannot be undone");
        memory_.save();  // so that a lack of memory shows before the first step
    }
    launcher_->start(queue_, slots_[0].probes.on_device());
    move_to_start();
    queue_.finish();
    phases.end("upload");
}

bool Engine::has_mailbox() const {
    return plan().details->mailbox && memory_.shared().state != nullptr && !options_.profiling;
}

void Engine::upload() {
    memory_.upload(batch_);
    // A second buffer is not worth its making for runs that fit into one.
    const auto fits = [&](const Batch::Run& run) { return run.steps <= plan().block_steps; };
    slots_in_use_ = std::ranges::all_of(batch_.runs, fits) ? 1 : 2;
    short_advances_ = 0;
    for (Slot& slot : std::span(slots_).first(slots_in_use_)) lay_out(slot, has_mailbox() && !plan().whole_step);
}

void Engine::lay_out(Slot& slot, bool is_served) {
    memory_.make_room(slot.input, is_served);
    slot.probes.lay_out(plan(), batch_.runs.size(), is_served);
}

Kernels Engine::find_kernels(const Digest& key) {
    Programs& programs = *options_.programs;
    const std::scoped_lock lock(programs.mutex);
    if (!programs.store) programs.store.emplace(context_, options_.cache);
    supply_ =
        &programs.supplies.try_emplace(key, *programs.store, plan(), batch_.fixed_weights().sizes.size()).first->second;
    // A script's steps have no end that is known beforehand.
    const std::uint64_t steps = batch_.runs[0].steps == to_the_end ? 0 : batch_.runs[0].steps;
    const double turns = std::max(1.0, static_cast<double>(plan().options.runs) / plan().runs_at_once);
    Kernels kernels =
        supply_->supply(plan(), {batch_.runs.size(), static_cast<double>(steps) * plan().step_seconds * turns,
                                 options_.profiling, options_.tell});
    generation_ = programs.store->generation();
    return kernels;
}

/// After a block of `steps` has been queued with the general kernel.
void Engine::renew_kernels(std::uint32_t steps, std::uint64_t to_come) {
    general_steps_ += steps;
    // Another engine may be waiting for a compiler.
    const std::unique_lock lock(options_.programs->mutex, std::try_to_lock);
    if (!lock || steps == 0) return;
    const double turns = std::max(1.0, static_cast<double>(batch_.runs.size()) / plan().runs_at_once);
    supply_->note_general_steps(general_time_.lap(), steps * plan().step_seconds * turns,
                                static_cast<double>(to_come) / steps);
    if (generation_ != options_.programs->store->generation()) renew_launcher();
}

void Engine::renew_launcher() {
    clear_queue();
    generation_ = options_.programs->store->generation();
    launcher_->use(supply_->renewed(launcher_->kernels()), queue_);
}

void Engine::clear_queue() {
    if (mailbox_) mailbox_->dismiss();
}

/// For a few steps, launches take longer than the work. The kernel for orders is sought once that happens often.
bool Engine::prefers_orders(std::uint64_t steps) {
    constexpr std::uint64_t most_steps = 4, first_use = 16, between_looks = 128;
    if (steps > most_steps || !mailbox_ || !plan().whole_step || needs_replays()) return false;
    if (++short_advances_ < first_use) return false;
    if (short_advances_ == first_use) lay_out(slots_.back(), true);
    if (short_advances_ % between_looks == first_use && !launcher_->kernels().own[plan().whole_step->kernel]) {
        const std::scoped_lock lock(options_.programs->mutex);
        const bool is_first = short_advances_ == first_use;
        supply_->want_whole_step(launcher_->has_whole_step() ? 0 : is_first ? first_use : between_looks);
        if (is_first || generation_ != options_.programs->store->generation()) renew_launcher();
    }
    return launcher_->has_whole_step();
}

void Engine::move_to_start() {
    runs_.assign(batch_.runs.size(), {});
    unread_.assign(runs_.size(), {});
    going_.clear();
    last_steps_.clear();
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        going_.push_back(i);
        if (const auto start = std::exchange(batch_.runs[i].start, nullptr)) {
            memory_.write_snapshot(i, start->snapshot);
            reader(i).reopen(start->open_samples);
            runs_[i] = {.step = start->snapshot.step, .stopped = start->stopped};
        }
        last_steps_.push_back(runs_[i].stopped ? runs_[i].step : batch_.runs[i].steps);
        if (runs_[i].step != runs_[0].step) throw std::logic_error("the runs of a batch start from different steps");
    }
    step_ = audited_step_ = runs_[0].step;
    next_step_ = step_ + 1;
}

}  // namespace nefsim::run
