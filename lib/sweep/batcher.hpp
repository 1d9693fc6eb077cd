#pragma once
#include "run/batch.hpp"
#include "run/job.hpp"
#include "sweep/survey.hpp"
#include "target/target.hpp"

namespace nefsim::sweep {

/// The runs that are still to be made.
struct Backlog {
    std::vector<Family> families;                    // the runs of each start from one step
    std::map<std::size_t, checkpoint::Run> resumed;  // by slot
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

    /// A slot is a run's distance from `first_run`. No load has more than `most_runs`.
    Batcher(const Models& models, std::uint64_t first_run, Backlog backlog, std::size_t most_runs,
            run::CheckpointOptions checkpoints);

    /// Empty once all runs were handed out, or a signal has come.
    Load next(const target::Target& device);

private:
    class LoadMaker;

    const Models& models_;
    std::uint64_t first_run_;
    Backlog backlog_;
    std::size_t most_runs_;
    run::CheckpointOptions checkpoints_;
    std::mutex mutex_;
    std::size_t family_ = 0, position_ = 0;  // of the next run
};

}  // namespace nefsim::sweep
