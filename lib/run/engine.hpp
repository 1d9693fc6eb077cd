#pragma once
#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "run/block_buffer.hpp"
#include "run/host_calls.hpp"
#include "run/launcher.hpp"
#include "run/pacer.hpp"
#include "run/sample_reader.hpp"
#include "run/worker.hpp"

namespace nefsim::run {

/// Simulates one batch after another on a device, block by block, while a thread of its own delivers the block before.
/// Each run ends on its own: at its last step, at its `stop` or at a fault. Memory does not grow with the number of
/// steps, and neither the size of blocks nor the other runs ever change a result.
class Engine {
public:
    struct Options {
        const Cache* cache = nullptr;  // for compiled programs
        bool profiling = false;
        std::shared_ptr<Programs> programs = std::make_shared<Programs>();
        Tell tell;
    };

    /// How far a run has been delivered.
    struct Run {
        std::uint64_t step = 0;  // the last that was simulated without a fault
        bool has_ended = false;
        bool stopped = false;          // by the model's `stop`
        std::optional<Error> failure;  // what ended it in the next step
    };

    /// Called after each block, mostly on the engine's own thread, with the runs that took part. It must `read` each of
    /// them.
    using Deliver = std::function<void(std::span<const std::size_t> active)>;
    static constexpr std::uint64_t to_the_end = UINT64_MAX;

    Engine(const device::Context& context, Options options);
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    /// Takes the place of the batch before. Compiles, uploads and warms up, and adds the time of each to `phases`.
    void load(Batch batch, Phases& phases);

    /// Simulates `steps` more steps, or fewer if all runs end or if `keep_going`, which is asked before each block,
    /// says no. When it returns, all has been delivered. After a throw, use the engine no more, unless a host function
    /// threw: that only ends the call, after the steps before its own.
    void advance(std::uint64_t steps, const Deliver& deliver, const std::function<bool()>& keep_going = {});

    /// For a batch of one run without reductions that end: simulates one block of at most `steps`, which `undo` can
    /// take back until the next call of either. False, with nothing done, if that would not be possible.
    bool advance_undoably(std::uint64_t steps, const Deliver& deliver);
    bool can_undo() const { return undone_step_.has_value(); }
    void undo();

    /// Only within `Deliver`: gives `sink` a run's samples of the block. Different threads may read different runs.
    void read(std::size_t index, SampleSink& sink);

    // Within `Deliver`, or between calls of `advance`
    const Run& run(std::size_t index) const { return runs_[index]; }
    bool is_done() const;
    /// Once for a run that has ended: gives `sink` the reductions over parts that are not complete, and returns the
    /// learned matrices. A run that failed has neither.
    std::vector<plan::Plan::Learned> finish(std::size_t index, SampleSink& sink);

    /// Between calls of `advance`: all that has changed in a run since its first step. Not after a failure or `finish`,
    /// nor with host functions that are called within a step.
    checkpoint::Position position(std::size_t index);

    /// Likewise, and needs `plan::Options::keeps_graph`: the run's graph, with its weights as they now are.
    ir::Graph graph(std::size_t index) { return memory_.read_graph(index); }
    /// Between calls of `advance`: gives each `ir::Parameter` of that name other values from the next step on.
    void set_parameter(std::size_t index, const std::string& name, std::span<const double> values);
    /// Between calls of `advance`: for reading and writing an operator's state or a learned matrix.
    DeviceMemory& memory() { return memory_; }
    /// Before the latter, which takes commands that would wait behind a lingering kernel.
    void clear_queue();
    /// Between calls of `advance`: what a user should know of the steps so far. Each is given once.
    std::vector<Problem> new_warnings();

    /// The furthest step that has been delivered. Any thread may ask.
    std::uint64_t step() const { return step_; }
    /// Without the first contents of its buffers.
    const Batch& batch() const { return batch_; }
    bool program_was_cached() const { return launcher_->kernels().was_cached; }
    /// The steps of the present batch in which the general kernel has stood in for any other.
    std::uint64_t general_steps() const { return general_steps_; }
    /// Of the present batch. Times need `Options::profiling`.
    std::vector<KernelProfile> kernel_profile() const { return merge_by_name(launcher_->profile()); }

private:
    /// All that belongs to one block while it is under way. Two take turns.
    struct Slot {
        Slot(const device::Context& context, device::Queue& queue) : probes(context, queue) {}

        BlockBuffer probes;
        DeviceMemory::BlockInput input;
        Block block;
        std::vector<std::size_t> active;    // the runs that had not ended when it was queued
        std::vector<std::uint32_t> taken;   // steps, by run
        std::vector<BlockStatus> statuses;  // by run; empty until it has been awaited
        std::vector<std::size_t> failed;
        std::shared_ptr<const DeviceMemory::Learned> final_weights;  // of the runs that end in it, if they learn
        double queued_at = 0, seconds = 0;
        std::vector<Launcher::Timing> timings;
        std::future<void> delivered;
    };

    /// What is left to be given of a run.
    struct Unread {
        std::optional<SampleReader> reader;  // made on the thread that first needs it
        std::shared_ptr<const DeviceMemory::Learned> final_weights;
    };

    const plan::Plan& plan() const { return *batch_.plan; }
    /// Oclgrind runs commands only while some thread waits, and that must always be the same thread.
    bool allows_threads() const { return context_.device().driver != device::Driver::oclgrind; }
    bool needs_replays() const { return batch_.plan->needs_replays(launcher_->uses_barrier()); }
    /// Whether steps can go as orders to a kernel that lingers.
    bool has_mailbox() const;
    bool prefers_orders(std::uint64_t steps);
    void renew_launcher();
    SampleReader& reader(std::size_t index);

    void upload();
    void lay_out(Slot& slot, bool is_served);
    Kernels find_kernels(const Digest& key);
    void renew_kernels(std::uint32_t steps, std::uint64_t to_come);
    void move_to_start();

    void run_blocks(std::uint64_t steps, const Deliver& deliver, const std::function<bool()>& keep_going);
    void begin_block(Slot& slot, std::uint64_t most_steps);
    void enqueue(Slot& slot);
    void await(Slot& slot);
    void run_until_it_holds(Slot& slot);
    bool shorten_for_replay(Slot& slot);
    void note_ends(Slot& slot);
    void record_times(Slot& slot);
    void reclaim(Slot& slot);

    void settle(Slot& slot);
    void hand_over(Slot& slot, const Deliver& deliver);

    device::Context context_;
    Options options_;
    device::Queue queue_;
    Batch batch_;
    DeviceMemory memory_;
    std::optional<Mailbox> mailbox_;
    std::optional<Desk> desk_;
    std::optional<Launcher> launcher_;
    std::optional<HostCalls> host_;
    std::optional<Pacer> pacer_;
    Digest paced_;                    // the kind of batch that `pacer_` has learned from
    KernelSupply* supply_ = nullptr;  // among `options_.programs`
    std::size_t generation_ = 0;      // of their store, when the launcher got its kernels
    Stopwatch general_time_;          // since that was last noted
    std::uint64_t general_steps_ = 0;
    bool trusts_barriers_ = true;  // until one has timed out
    std::array<Slot, 3> slots_;    // the last is for `Plan::whole_step`
    std::size_t slots_in_use_ = 0;
    std::uint64_t short_advances_ = 0;
    std::vector<std::uint64_t> last_steps_;  // by run

    // Of the thread that advances
    std::uint64_t audited_step_ = 0;
    std::set<std::string> warned_;
    std::uint64_t next_step_ = 1;
    std::optional<std::uint64_t> undone_step_;  // to which `undo` goes back
    std::vector<std::size_t> going_;            // the runs that are not known to have ended

    // Of the thread that delivers, while `advance` lasts
    std::vector<Run> runs_;
    std::vector<Unread> unread_;
    Slot* delivering_ = nullptr;                                 // stays set if that throws
    std::map<std::uint32_t, SampleReader::RowSteps> row_steps_;  // of that block, by the steps taken
    std::atomic<std::uint64_t> step_ = 0;
    Worker writer_;
};

}  // namespace nefsim::run
