#pragma once
#include <map>
#include <optional>

#include "run/batch_memory.hpp"
#include "run/pacer.hpp"
#include "run/sample_reader.hpp"

namespace nefsim::run {

/// The compiled programs of one context, for all its simulators.
using Programs = std::map<Digest, device::Program>;

/// Simulates one batch after another, block by block. Each run ends on its own: at its last step, at its `stop` or at
/// a fault. Use it from one thread, except for `read` and `learned`.
class BatchSimulator {
public:
    struct Run {
        std::uint64_t steps = 0;  // so far
        bool has_ended = false;
        bool stopped = false;
        std::optional<Error> failure;
    };

    BatchSimulator(const device::Context& context, Programs& programs, const Cache* cache, bool profiling);
    ~BatchSimulator() { queue_.abandon(); }
    BatchSimulator(const BatchSimulator&) = delete;
    BatchSimulator& operator=(const BatchSimulator&) = delete;

    /// `batch` must stay as it is until the next start.
    void start(const Batch& batch);
    bool is_done() const;
    /// Returns the runs that took part.
    std::vector<std::size_t> run_block();

    const Run& run(std::size_t index) const { return runs_[index]; }
    /// Gives `sink` a run's samples of the latest block. Different threads may read different runs.
    void read(std::size_t index, SampleSink& sink);
    /// Of a run that ended in the latest block, without a failure.
    std::vector<plan::Plan::Learned> learned(std::size_t index) const;

    /// Of the present batch.
    std::vector<KernelProfile> kernel_profile() const { return launcher_->profile(); }

private:
    const plan::Plan& plan() const { return batch_->model.plan; }
    void launch();
    bool shorten_for_replay();
    void settle(std::size_t index);

    device::Context context_;
    Programs& programs_;
    const Cache* cache_;
    bool profiling_;
    device::Queue queue_;
    BatchMemory memory_;
    const Batch* batch_ = nullptr;
    std::optional<Launcher> launcher_;
    std::optional<Pacer> pacer_;
    Digest paced_;  // the batch that `pacer_` has learned from
    std::vector<Run> runs_;
    std::vector<std::optional<SampleReader>> readers_;

    // Of the latest block
    Block block_;
    std::vector<std::uint32_t> taken_;  // steps, by run
    std::vector<BlockStatus> statuses_;
    std::map<std::uint32_t, SampleReader::RowSteps> row_steps_;  // by the steps taken
};

}  // namespace nefsim::run
