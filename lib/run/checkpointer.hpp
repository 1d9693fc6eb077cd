#pragma once
#include <map>
#include <mutex>
#include <set>

#include "checkpoint/checkpoint.hpp"
#include "results/writer.hpp"
#include "run/engine.hpp"
#include "run/job.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::run {

/// Takes engines through their batches, stores what they make, and keeps one checkpoint of all the runs that are under
/// way. When one is due, each engine gives its runs after its present block and goes on, and the last writes the file.
/// Runs without a model of their own are left out, and so would start again.
class Checkpointer {
public:
    /// The runs of `start` are in every checkpoint until an engine takes them up.
    Checkpointer(std::string path, checkpoint::Checkpoint start, CheckpointOptions options, results::Writer& writer,
                 Warn warn);

    /// Advances until the batch has ended, a stop signal comes, or `keep_going` says no. `on_block` is called before
    /// each block is stored. Several threads may call this, each with an engine of its own.
    void simulate(Engine& engine, const std::function<bool()>& keep_going, const Engine::Deliver& on_block = {});

    /// After all have returned: writes the last checkpoint if one is needed, and finishes the result. Returns what went
    /// wrong with the checkpoint. Trouble with the result is thrown.
    std::optional<Error> finish();

private:
    void enter(const Engine& engine);
    bool is_due(const Engine& engine);
    void give(Engine& engine);
    void leave(Engine& engine);
    std::vector<checkpoint::Run> runs_of(Engine& engine);
    std::optional<Error> save();

    std::string path_;
    checkpoint::Checkpoint header_;  // without runs
    CheckpointOptions options_;
    results::Writer& writer_;
    Warn warn_;

    std::mutex mutex_;
    std::map<std::size_t, checkpoint::Run> resting_;               // by slot: runs that no engine advances
    std::map<const Engine*, std::vector<checkpoint::Run>> given_;  // for the checkpoint that is due
    std::size_t engines_ = 0;  // one that has thrown still counts, so that no checkpoint is written without its runs
    bool has_news_ = false;    // however short the period, a block lies between two checkpoints
    bool lacks_memory_ = false;
    std::set<std::string> warned_;  // by any engine
    Stopwatch since_last_;
};

}  // namespace nefsim::run
