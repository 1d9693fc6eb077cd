#pragma once
#include "run/batch.hpp"
#include "run/job.hpp"
#include "sweep/survey.hpp"
#include "target/target.hpp"

namespace nefsim::sweep {

/// The runs that are still to be made.
struct Backlog {
    std::uint64_t first_run = 0;                        // a slot is a run's distance from it
    std::optional<run::CheckpointOptions> checkpoints;  // none for runs that always start again
    std::vector<Family> families;                       // the runs of each start from one step
    std::map<std::size_t, checkpoint::Run> resumed;     // by slot
};

/// The pending runs of `families`. Those that are `saved` come first.
Backlog backlog_of(std::vector<Family> families, const std::vector<checkpoint::Run>& saved,
                   const std::vector<results::RunOutcome>& outcomes);

/// Builds and plans the runs of a sweep, a device's fill at a time. Any thread may ask, and each gets all cores in
/// turn.
class Batcher {
public:
    struct Load {
        std::vector<run::Batch> batches;
        std::vector<std::pair<std::size_t, Error>> failures;  // by slot: runs whose decoders have no solution

        bool empty() const { return batches.empty() && failures.empty(); }
    };

    /// No load has more than `most_runs`.
    Batcher(const Models& models, Backlog backlog, std::size_t most_runs)
        : models_(models), backlog_(std::move(backlog)), most_runs_(most_runs) {}

    /// Empty once all runs were handed out, or a signal has come.
    Load next(const target::Target& device);

private:
    class LoadMaker;

    const Models& models_;
    Backlog backlog_;
    std::size_t most_runs_;
    std::mutex mutex_;
    std::size_t family_ = 0, position_ = 0;  // of the next run
};

}  // namespace nefsim::sweep
