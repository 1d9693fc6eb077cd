#pragma once
#include "checkpoint/checkpoint.hpp"
#include "run/engine.hpp"
#include "run/result_sink.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::run {

/// Writes a run's checkpoints, and knows when the next is due.
class Checkpointer {
public:
    Checkpointer(std::string path, checkpoint::Source source, std::uint64_t neurons, double period_seconds)
        : path_(std::move(path)), source_(std::move(source)), neurons_(neurons), period_seconds_(period_seconds) {}

    /// Whether the period has passed, or SIGUSR1 has come, since the last `save`.
    bool is_due() const;

    /// Returns what went wrong with the checkpoint, which need not end a run. Trouble with the result is thrown.
    std::optional<Error> save(Engine& engine, ResultSink& sink);

    void remove() const { checkpoint::remove(path_); }

private:
    std::string path_;
    checkpoint::Source source_;
    std::uint64_t neurons_;
    double period_seconds_;
    Stopwatch since_last_;
};

}  // namespace nefsim::run
