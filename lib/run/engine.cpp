// Running blocks, and what is read and changed between them. engine_loading.cpp has the rest.
#include "run/engine.hpp"

#include <algorithm>
#include <utility>

namespace nefsim::run {
namespace {

/// Whether something is read at a run's end that later steps would have changed.
bool needs_exact_end(const plan::Plan& plan) {
    const auto reduces = [](const plan::ProbeBuffer& buffer) { return buffer.probe.reduction != Reduction::none; };
    return plan.has_learned() || std::ranges::any_of(plan.probes, reduces);
}

void shorten(std::vector<std::uint32_t>& taken, std::uint32_t most) {
    for (std::uint32_t& steps : taken) steps = std::min(steps, most);
}

}  // namespace

Engine::Engine(const device::Context& context, Options options)
    : context_(context),
      options_(std::move(options)),
      queue_(context, options_.profiling),
      memory_(context, queue_),
      slots_{Slot(context, queue_), Slot(context, queue_), Slot(context, queue_)} {}

Engine::~Engine() {
    queue_.abandon();
    const std::scoped_lock lock(options_.programs->mutex);
    for (auto& [key, supply] : options_.programs->supplies) supply.save_history();
}

void Engine::advance(std::uint64_t steps, const Deliver& deliver, const std::function<bool()>& keep_going) {
    undone_step_.reset();
    try {
        run_blocks(steps, deliver, keep_going);
    } catch (...) {
        // The writer must let go of `deliver` before its owner does.
        for (const Slot& slot : slots_) {
            if (slot.delivered.valid()) slot.delivered.wait();
        }
        throw;
    }
}

void Engine::run_blocks(std::uint64_t steps, const Deliver& deliver, const std::function<bool()>& keep_going) {
    const std::uint64_t last_step = std::ranges::max(last_steps_);
    const bool orders = prefers_orders(steps);
    general_time_.lap();
    for (std::size_t turn = 0; steps > 0; ++turn) {
        Slot& slot = orders ? slots_.back() : slots_[turn % slots_in_use_];
        reclaim(slot);
        if (going_.empty() || host_->has_thrown() || (keep_going && !keep_going())) break;
        begin_block(slot, std::min<std::uint64_t>(steps, pacer_->next_steps()));
        // Unless the block must be checked before the next is queued, the writer awaits it and the device never waits.
        if (needs_replays() || !allows_threads()) {
            run_until_it_holds(slot);
        } else {
            enqueue(slot);
        }
        note_ends(slot);
        next_step_ += slot.block.count;
        steps -= slot.block.count;
        const auto task = [this, &slot, &deliver] { hand_over(slot, deliver); };
        // A script that takes one step at a time would wait longer for the other thread than for the step.
        slot.delivered = turn == 0 && steps == 0 ? std::async(std::launch::deferred, task) : writer_.submit(task);
        if (!launcher_->kernels().general) continue;
        // The block's time is needed, and the general kernel is not worth keeping busy.
        slot.delivered.wait();
        renew_kernels(slot.block.count, std::min(steps, last_step + 1 - next_step_));
    }
    for (Slot& slot : slots_) reclaim(slot);
    host_->rethrow();
}

/// A run that has no steps left ends in a block of none.
void Engine::begin_block(Slot& slot, std::uint64_t most_steps) {
    slot.block.first = next_step_;
    slot.active = going_;
    slot.taken.assign(batch_.runs.size(), 0);
    for (const std::size_t i : going_) {
        slot.taken[i] = static_cast<std::uint32_t>(std::min(most_steps, last_steps_[i] - (next_step_ - 1)));
    }
}

void Engine::enqueue(Slot& slot) {
    Block& block = slot.block;
    block.count = std::ranges::max(slot.taken);
    slot.statuses.clear();
    slot.queued_at = pacer_->now();
    memory_.fill_feed(slot.input, block);
    block.count = host_->call_ahead(block, slot.taken, slot.input);
    if (!slot.input.is_in_place) {
        clear_queue();
        memory_.send(slot.input, slot.taken);
    }
    slot.probes.open();
    const device::Buffer& probes = slot.probes.on_device();
    const auto start = [&](std::size_t region, std::uint32_t offset) {
        mailbox_ ? launcher_->order_step(queue_, *mailbox_, region, block, offset, probes)
                 : launcher_->enqueue_step(queue_, region, block, offset, probes, slot.timings);
    };
    if (host_->takes_turns()) {
        HostCalls::Visit visit;
        if (launcher_->can_visit())
            visit = [&](std::uint32_t offset) { launcher_->visit(queue_, block, offset, probes); };
        block.count = host_->take_turns(block, slot.taken, std::cref(start), visit);
    } else if (mailbox_ && slot.input.is_in_place) {
        for (std::uint32_t offset = 0; offset < block.count; ++offset) start(plan().regions.size(), offset);
        mailbox_->await();
    } else if (block.count > 0) {
        slot.timings = launcher_->enqueue(queue_, block, probes);
    }
    slot.probes.close(block.count);
    shorten(slot.taken, block.count);
}

void Engine::await(Slot& slot) {
    slot.statuses = slot.probes.await(slot.taken);
    slot.seconds = pacer_->block_ended(slot.block.count, slot.queued_at);
}

void Engine::run_until_it_holds(Slot& slot) {
    if (needs_replays()) memory_.save();
    for (;;) {
        enqueue(slot);
        await(slot);
        record_times(slot);
        if (!shorten_for_replay(slot)) return;
        memory_.restore();
    }
}

/// False if the block holds.
bool Engine::shorten_for_replay(Slot& slot) {
    // A barrier times out when the device does not run all groups at once, as when another program shares it.
    if (std::ranges::count(slot.statuses, plan::barrier_timed_out, &BlockStatus::word) > 0) {
        trusts_barriers_ = false;
        launcher_->give_up_barriers();
        return true;
    }
    double fullest = 0;
    bool passed_a_stop = false;
    for (const std::size_t i : slot.active) {
        fullest = std::max(fullest, fullest_events(plan(), slot.probes.bytes_of(i)).share);
        const BlockStatus status = slot.statuses[i];
        if (status.word != plan::stop_requested || status.step + 1 == slot.taken[i]) continue;
        slot.taken[i] = status.step + 1;
        passed_a_stop = true;
    }
    pacer_->events_filled(slot.block.count, fullest);
    if (fullest <= 1 || slot.block.count <= 1) return passed_a_stop && needs_exact_end(plan());
    shorten(slot.taken, slot.block.count / 2);
    return true;
}

/// Of a block that will not be repeated. A fault in one that has not been awaited is found by `reclaim`.
void Engine::note_ends(Slot& slot) {
    const auto ends = [&](std::size_t i) {
        return slot.block.first - 1 + slot.taken[i] == last_steps_[i] ||
               (!slot.statuses.empty() && slot.statuses[i].word != plan::all_well);
    };
    std::vector<std::size_t> ended;
    std::ranges::copy_if(going_, std::back_inserter(ended), ends);
    std::erase_if(going_, ends);
    if (ended.empty() || !plan().has_learned()) return;
    slot.final_weights = std::make_shared<DeviceMemory::Learned>(memory_.read_learned(ended.front(), ended.back()));
}

void Engine::record_times(Slot& slot) {
    launcher_->record(std::exchange(slot.timings, {}), std::exchange(slot.seconds, 0));
}

void Engine::reclaim(Slot& slot) {
    if (!slot.delivered.valid()) return;
    slot.delivered.get();
    record_times(slot);
    slot.probes.release();
    for (const std::size_t failed : std::exchange(slot.failed, {})) std::erase(going_, failed);
}

/// Brings `runs_` up to the end of a block, and leaves out the runs that failed in the one before.
void Engine::settle(Slot& slot) {
    std::erase_if(slot.active, [&](std::size_t i) { return runs_[i].has_ended; });
    row_steps_.clear();
    for (const std::size_t i : slot.active) {
        const Block own{slot.block.first, slot.taken[i]};
        BlockOutcome outcome = block_outcome(*batch_.plan, slot.probes.bytes_of(i), own, slot.statuses[i]);
        Run& run = runs_[i];
        run.step += outcome.good_steps;
        run.stopped = run.stopped || outcome.stopped;
        run.failure = std::move(outcome.failure);
        run.has_ended = run.failure || run.stopped || run.step == last_steps_[i];
        if (run.failure) slot.failed.push_back(i);
        if (run.has_ended) unread_[i].final_weights = slot.final_weights;
        if (!row_steps_.contains(own.count)) row_steps_[own.count] = reader(i).steps_in(own);
    }
    slot.final_weights.reset();
}

void Engine::hand_over(Slot& slot, const Deliver& deliver) {
    if (slot.statuses.empty()) await(slot);
    if (delivering_ != nullptr) return;  // the delivery of the block before has thrown
    delivering_ = &slot;
    settle(slot);
    if (!slot.active.empty()) deliver(slot.active);
    for (const std::size_t i : slot.active) {
        if (runs_[i].step > step_) step_ = runs_[i].step;
    }
    delivering_ = nullptr;
}

SampleReader& Engine::reader(std::size_t index) {
    std::optional<SampleReader>& reader = unread_[index].reader;
    return reader ? *reader : reader.emplace(plan());
}

void Engine::read(std::size_t index, SampleSink& sink) {
    Slot& slot = *delivering_;
    const std::span<const std::byte> bytes = slot.probes.bytes_of(index);
    const SampleReader::RowSteps& steps = row_steps_.at(slot.taken[index]);
    if (!slot.probes.shows_all()) slot.probes.fetch(reader(index).used_ranges(bytes, steps));
    const Block good{slot.block.first, static_cast<std::uint32_t>(runs_[index].step + 1 - slot.block.first)};
    reader(index).read(bytes, steps, good, sink);
}

bool Engine::is_done() const { return std::ranges::all_of(runs_, &Run::has_ended); }

std::vector<plan::Plan::Learned> Engine::finish(std::size_t index, SampleSink& sink) {
    Unread unread = std::exchange(unread_[index], {});
    if (runs_[index].failure) return {};
    unread.reader->finish(sink);
    return plan().has_learned() ? memory_.learned(*unread.final_weights, index) : std::vector<plan::Plan::Learned>();
}

void Engine::set_parameter(std::size_t index, const std::string& name, std::span<const double> values) {
    std::vector<std::byte> bytes(values.size() * plan().real_bytes());
    for (std::size_t i = 0; i < values.size(); ++i) write_real(bytes.data(), i, plan().options.precision, values[i]);
    for (auto [place, end] = plan().parameters.equal_range(name); place != end; ++place) {
        if (place->second.size != values.size()) throw std::logic_error("a parameter cannot change its size");
        memory_.write_state(index, place->second.offset, bytes);
    }
}

bool Engine::advance_undoably(std::uint64_t steps, const Deliver& deliver) {
    if (host_->takes_turns() || going_.empty() || plan().device_bytes() > context_.device().target.memory_bytes / 4)
        return false;
    clear_queue();
    if (!needs_replays()) memory_.save();
    if (mailbox_) queue_.finish();  // the mailbox lies in the state, and no order must be saved with that
    const std::uint64_t before = step_;
    advance(std::min<std::uint64_t>(steps, pacer_->next_steps()), deliver,
            [is_first = true]() mutable { return std::exchange(is_first, false); });
    undone_step_ = before;
    return true;
}

void Engine::undo() {
    clear_queue();
    memory_.restore();
    queue_.finish();
    step_ = audited_step_ = std::exchange(undone_step_, {}).value_or(step_);
    runs_ = {{.step = step_}};
    going_ = {0};
    next_step_ = step_ + 1;
}

std::vector<Problem> Engine::new_warnings() {
    // A script that takes one step at a time must not pay for a look at the device in each.
    const bool is_due = is_done() || step_ - audited_step_ > audited_step_ / 8;
    if (!is_due || !plan().has_learned() || plan().options.precision != Precision::float32) return {};
    audited_step_ = step_;
    clear_queue();
    std::vector<Problem> warnings;
    for (const auto& shares : memory_.read_rounded_away()) {
        for (const auto& [id, share] : shares) {
            const ir::Member& member = batch_.plan->members[id];
            if (!(share > 0.03) || !warned_.insert(member.name).second) continue;
            warnings.push_back({member.where, "in " + member.kind + " " + member.name +
                                                  ", learning is too slow for float32\nover 3% of its changes "
                                                  "were rounded off the weights: use the precision float64"});
        }
    }
    return warnings;
}

checkpoint::Position Engine::position(std::size_t index) {
    if (host_->takes_turns()) throw std::logic_error("a position cannot hold what passes through the host");
    return {memory_.read_snapshot(index, runs_[index].step), reader(index).open_samples(), runs_[index].stopped};
}

}  // namespace nefsim::run
