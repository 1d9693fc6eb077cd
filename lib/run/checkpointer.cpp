#include "run/checkpointer.hpp"

#include <fmt/format.h>

#include <utility>

#include "run/delivery.hpp"
#include "run/signals.hpp"

namespace nefsim::run {

Checkpointer::Checkpointer(std::string path, checkpoint::Checkpoint start, CheckpointOptions options,
                           results::Writer& writer, Warn warn)
    : path_(std::move(path)), header_(std::move(start)), options_(options), writer_(writer), warn_(std::move(warn)) {
    for (const checkpoint::Run& run : std::exchange(header_.runs, {})) resting_[run.slot] = run;
}

void Checkpointer::simulate(Engine& engine, const std::function<bool()>& keep_going, const Engine::Deliver& on_block) {
    Delivery delivery(engine, writer_);
    // A run that is kept must give its position before its last reductions count.
    const auto deliver = [&](std::span<const std::size_t> active) {
        if (on_block) on_block(active);
        delivery.store(active, !options_.keep);
    };
    enter(engine);
    for (;;) {
        bool pauses = false;
        engine.advance(Engine::to_the_end, deliver,
                       [&] { return keep_going() && stop_signal() == 0 && !(pauses = is_due(engine)); });
        if (!pauses || engine.is_done()) break;
        give(engine);
    }
    leave(engine);
    for (std::size_t i = 0; options_.keep && i < engine.batch().runs.size(); ++i) {
        if (engine.run(i).has_ended) delivery.close(i);
    }
}

void Checkpointer::enter(const Engine& engine) {
    const std::scoped_lock lock(mutex_);
    ++engines_;
    for (const Batch::Run& run : engine.batch().runs) resting_.erase(run.slot);
}

/// The engine makes a block if not.
bool Checkpointer::is_due(const Engine& engine) {
    const std::scoped_lock lock(mutex_);
    if (!std::exchange(has_news_, true)) return false;
    // If the last engine that was awaited has left instead, another must write the file.
    const bool is_awaited = !given_.contains(&engine) || given_.size() == engines_;
    return is_awaited && (checkpoint_requested() || since_last_.seconds() >= options_.seconds);
}

void Checkpointer::give(Engine& engine) {
    const std::scoped_lock lock(mutex_);
    given_[&engine] = runs_of(engine);
    if (given_.size() < engines_) return;
    if (const std::optional<Error> failure = save(); failure && warn_) {
        warn_({{}, failure->problems().at(0).message + "\nthe run goes on, and will try again"});
    }
}

void Checkpointer::leave(Engine& engine) {
    const std::scoped_lock lock(mutex_);
    given_.erase(&engine);
    for (const checkpoint::Run& run : runs_of(engine)) resting_[run.slot] = run;
    --engines_;
    for (const Problem& problem : engine.new_warnings()) {
        if (warn_ && warned_.insert(problem.message).second) warn_(problem);
    }
}

std::vector<checkpoint::Run> Checkpointer::runs_of(Engine& engine) {
    std::vector<checkpoint::Run> runs;
    try {
        for (std::size_t i = 0; i < engine.batch().runs.size(); ++i) {
            const Batch::Run& run = engine.batch().runs[i];
            const Engine::Run& now = engine.run(i);
            if (!run.plan || !run.plan->graph || (now.has_ended ? !options_.keep || now.failure : now.step == 0))
                continue;
            runs.push_back({run.slot, std::make_shared<ir::Graph>(engine.graph(i)),
                            std::make_shared<checkpoint::Position>(engine.position(i)), writer_.rows(run.slot)});
        }
    } catch (const std::bad_alloc&) {
        lacks_memory_ = true;
    }
    return runs;
}

std::optional<Error> Checkpointer::save() {
    clear_checkpoint_request();
    // A checkpoint vouches for the rows before it, and for the runs that it no longer has, so they reach the disk
    // first.
    writer_.secure();
    std::optional<Error> failure;
    try {
        checkpoint::Checkpoint whole = header_;
        for (const auto& [engine, runs] : std::exchange(given_, {})) {
            whole.runs.insert(whole.runs.end(), runs.begin(), runs.end());
        }
        for (const auto& [slot, run] : resting_) whole.runs.push_back(run);
        if (std::exchange(lacks_memory_, false)) throw std::bad_alloc();
        whole.runs.empty() ? checkpoint::remove(path_) : checkpoint::write(path_, whole);
    } catch (const Error& error) {
        failure = error;
    } catch (const std::bad_alloc&) {
        failure = Error(Exit::no_resources, fmt::format("not enough host memory to write the checkpoint '{}'", path_));
    }
    has_news_ = false;
    since_last_.lap();
    return failure;
}

std::optional<Error> Checkpointer::finish() {
    const results::Status status = results::Tally(writer_.outcomes()).status();
    // A single run that has failed keeps the checkpoint that it had.
    const bool is_over =
        status == results::Status::complete || (status == results::Status::failed && writer_.layout().sweep);
    std::optional<Error> failure;
    if (status == results::Status::interrupted || (is_over && options_.keep)) failure = save();
    writer_.finish();
    if (is_over && !options_.keep) checkpoint::remove(path_);
    return failure;
}

}  // namespace nefsim::run
