#include "run/simulator.hpp"

#include <array>
#include <atomic>
#include <utility>

#include "run/loaded_plan.hpp"
#include "run/pacer.hpp"
#include "run/sample_reader.hpp"
#include "run/worker.hpp"

namespace nefsim::run {
namespace {

/// All that belongs to one block while it is under way. Two take turns.
struct Slot {
    BlockBuffer probes;
    device::PinnedMemory feed;
    Block block;
    double queued_at = 0;
    std::vector<Launcher::Timing> timings;
    std::future<void> delivered;
    BlockOutcome outcome;
};

}  // namespace

class Simulator::State {
public:
    State(const device::Context& context, PlannedModel planned, const Options& options, Phases& phases)
        : model_(std::move(planned)),
          context_(context),
          options_(options),
          queue_(context, options.profiling),
          loaded_(load_plan(context, queue_, model_.plan, options.cache, phases)),
          launcher_(model_.plan, loaded_.program, loaded_.arenas, options.profiling),
          host_(context, model_.plan, options.host_functions),
          slots_{make_slot(), make_slot()},
          // Oclgrind runs commands only while some thread waits, and that must always be the same thread.
          checks_each_block_(model_.needs_replays() || context.device().driver == device::Driver::oclgrind),
          pacer_(model_.plan),
          reader_(model_.plan, model_.dt) {
        if (model_.needs_replays()) {
            if (host_.takes_turns()) throw std::logic_error("the calls of a host function cannot be undone");
            saved_state_ = device::Buffer(context, loaded_.arenas.state.size());
            saved_signals_ = device::Buffer(context, model_.plan.signal_bytes_to_undo);
            save_state();
        }
        queue_.finish();
        phases.end("upload");
        warm_up();
        phases.end("compile");
    }

    ~State() { queue_.abandon(); }
    State(const State&) = delete;
    State& operator=(const State&) = delete;

private:
    friend class Simulator;

    Slot make_slot() {
        return {BlockBuffer(context_, queue_, model_.plan), device::PinnedMemory(context_, model_.plan.feed_bytes)};
    }

    void warm_up() {
        launcher_.warm_up(queue_, context_.device(), slots_[0].probes.on_device());
        loaded_.program.store();
    }

    void run_blocks(std::uint64_t steps, SampleSink& sink, const std::function<bool()>& keep_going) {
        const std::uint64_t end = step_ + steps;
        for (std::uint64_t next = step_ + 1, turn = 0; next <= end; ++turn) {
            Slot& slot = slots_[turn % slots_.size()];
            reclaim(slot);
            if (stopped_ || failing_ || host_.has_thrown() || (keep_going && !keep_going())) break;
            const Block block{next,
                              static_cast<std::uint32_t>(std::min<std::uint64_t>(pacer_.next_steps(), end - next + 1))};
            if (checks_each_block_) {
                run_until_it_holds(slot, block);
            } else {
                enqueue(slot, block);
            }
            next += slot.block.count;
            slot.delivered = writer_.submit([this, &slot, &sink] { deliver(slot, sink); });
        }
        for (Slot& slot : slots_) reclaim(slot);
        host_.rethrow();
    }

    void reclaim(Slot& slot) {
        if (slot.delivered.valid()) slot.delivered.get();
        launcher_.record(std::exchange(slot.timings, {}));
        slot.probes.release(queue_);
    }

    void enqueue(Slot& slot, Block block) {
        slot.block = block;
        slot.queued_at = pacer_.now();
        if (model_.plan.feed_bytes != 0) {
            model_.plan.fill_feed(block.first, block.count, slot.feed.bytes());
            slot.block.count = host_.call_ahead(block, slot.feed.bytes());
            queue_.write(loaded_.arenas.feed, 0, slot.feed.bytes());
        }
        slot.probes.open(queue_);
        if (host_.takes_turns()) {
            slot.block.count =
                host_.take_turns(queue_, loaded_.arenas, slot.block, [&](std::size_t region, std::uint32_t offset) {
                    launcher_.enqueue_step(queue_, region, block, offset, slot.probes.on_device(), slot.timings);
                });
        } else if (slot.block.count > 0) {
            slot.timings = launcher_.enqueue(queue_, slot.block, slot.probes.on_device());
        }
        slot.probes.close(queue_);
    }

    BlockStatus await(Slot& slot) {
        const BlockStatus status = slot.probes.await(slot.block.count);
        pacer_.block_ended(slot.block.count, slot.queued_at);
        return status;
    }

    void save_state() {
        queue_.copy(loaded_.arenas.state, saved_state_);
        queue_.copy(loaded_.arenas.signals, saved_signals_);
    }

    void restore_state() {
        queue_.copy(saved_state_, loaded_.arenas.state);
        queue_.copy(saved_signals_, loaded_.arenas.signals);
    }

    /// Runs the block, and undoes and repeats it with fewer steps until nothing in it calls for that.
    void run_until_it_holds(Slot& slot, Block block) {
        if (model_.needs_replays()) save_state();
        for (;;) {
            enqueue(slot, block);
            const BlockStatus status = await(slot);
            launcher_.record(std::exchange(slot.timings, {}));
            block.count = steps_to_replay(slot, status);
            if (block.count == 0) {
                settle(slot, status);
                return;
            }
            restore_state();
            if (status.word == plan::barrier_timed_out) give_up_grid_barriers();
        }
    }

    /// 0 if the block holds.
    std::uint32_t steps_to_replay(const Slot& slot, BlockStatus status) {
        const std::uint32_t steps = slot.block.count;
        if (status.word == plan::barrier_timed_out) return steps;
        if (status.word == plan::stop_requested && status.step + 1 < steps) return status.step + 1;
        const double share = fullest_events(model_.plan, slot.probes.bytes()).share;
        pacer_.events_filled(steps, share);
        return share > 1 ? steps / 2 : 0;
    }

    /// Notes how much of a block that will not be repeated counts.
    void settle(Slot& slot, BlockStatus status) {
        slot.outcome = block_outcome(model_, slot.probes.bytes(), slot.block, status);
        if (slot.outcome.stopped) stopped_ = true;
        if (slot.outcome.failure) failing_ = true;
    }

    /// A barrier times out when the device does not run all groups at once, as when another program shares it.
    void give_up_grid_barriers() {
        earlier_profile_ = launcher_.profile();
        launcher_ = Launcher(model_.plan, loaded_.program, loaded_.arenas, options_.profiling, 1, false);
        for (Slot& slot : slots_) {
            if (slot.delivered.valid()) slot.delivered.wait();
            slot.probes.release(queue_);
        }
        warm_up();
    }

    const device::Buffer& buffer_of(const plan::StateImage::Stretch& stretch) const {
        return stretch.buffer == plan::Argument::state ? loaded_.arenas.state : loaded_.arenas.signals;
    }

    plan::StateImage read_image(std::uint64_t step) {
        if (!model_.graph) throw std::logic_error("a checkpoint needs the graph");
        plan::StateImage image(model_.plan, *model_.graph, step);
        for (auto& stretch : image.stretches()) queue_.read(buffer_of(stretch), stretch.offset, stretch.bytes);
        queue_.finish();
        return image;
    }

    void move_to(const checkpoint::Position& position) {
        plan::StateImage image = read_image(position.snapshot.step);
        image.write(position.snapshot);
        for (const auto& stretch : image.stretches()) queue_.write(buffer_of(stretch), stretch.offset, stretch.bytes);
        queue_.finish();
        reader_.reopen(position.open_samples);
        step_ = position.snapshot.step;
        stopped_ = position.stopped;
    }

    /// Runs on the writer's thread.
    void deliver(Slot& slot, SampleSink& sink) {
        const BlockStatus status = checks_each_block_ ? BlockStatus() : await(slot);
        if (failure_ || slot.block.first != step_ + 1) return;  // the block before has failed, or its sink threw
        if (!checks_each_block_) settle(slot, status);
        reader_.read(slot.probes, slot.block, slot.outcome.good_steps, sink);
        step_ += slot.outcome.good_steps;
        failure_ = slot.outcome.failure;
    }

    PlannedModel model_;
    device::Context context_;
    Options options_;
    device::Queue queue_;
    LoadedPlan loaded_;
    Launcher launcher_;
    HostCalls host_;
    std::vector<KernelProfile> earlier_profile_;
    std::array<Slot, 2> slots_;
    device::Buffer saved_state_, saved_signals_;  // as they were before the latest block
    bool checks_each_block_;  // before the next is queued; otherwise the writer does, and the device never waits
    Pacer pacer_;
    SampleReader reader_;

    std::atomic<std::uint64_t> step_ = 0;
    std::atomic<bool> stopped_ = false;
    std::atomic<bool> failing_ = false;  // known before the failed block has been delivered
    std::optional<Error> failure_;
    Worker writer_;
};

Simulator::Simulator(const device::Context& context, PlannedModel model, const Options& options, Phases& phases)
    : state_(std::make_unique<State>(context, std::move(model), options, phases)) {}

Simulator::~Simulator() = default;

void Simulator::advance(std::uint64_t steps, SampleSink& sink, const std::function<bool()>& keep_going) {
    try {
        state_->run_blocks(steps, sink, keep_going);
    } catch (...) {
        // The writer must let go of the sink before its owner does.
        for (const Slot& slot : state_->slots_) {
            if (slot.delivered.valid()) slot.delivered.wait();
        }
        throw;
    }
}

void Simulator::finish(SampleSink& sink) { state_->reader_.finish(sink); }

std::uint64_t Simulator::step() const { return state_->step_; }

bool Simulator::stopped() const { return state_->stopped_; }

const std::optional<Error>& Simulator::failure() const { return state_->failure_; }

std::vector<plan::Plan::Learned> Simulator::learned() {
    const plan::Plan& plan = state_->model_.plan;
    if (!plan.has_learned()) return {};
    std::vector<std::byte> copy(plan.state.bytes);
    state_->queue_.read(state_->loaded_.arenas.state, 0, copy);
    state_->queue_.finish();
    return plan.learned(copy);
}

checkpoint::Position Simulator::position() {
    return {state_->read_image(step()).read(), state_->reader_.open_samples(), stopped()};
}

void Simulator::move_to(const checkpoint::Position& position) { state_->move_to(position); }

const PlannedModel& Simulator::model() const { return state_->model_; }

bool Simulator::program_was_cached() const { return state_->loaded_.program.was_cached(); }

std::vector<KernelProfile> Simulator::kernel_profile() const {
    std::vector<KernelProfile> kernels = state_->launcher_.profile();
    kernels.insert(kernels.end(), state_->earlier_profile_.begin(), state_->earlier_profile_.end());
    return merge_by_name(std::move(kernels));
}

}  // namespace nefsim::run
