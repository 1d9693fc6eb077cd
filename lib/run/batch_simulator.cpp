#include "run/batch_simulator.hpp"

#include <algorithm>
#include <mutex>

#include "codegen/program.hpp"

namespace nefsim::run {
namespace {

/// Whether something is read at a run's end that later steps would have changed.
bool needs_exact_end(const plan::Plan& plan) {
    const auto reduces = [](const plan::ProbeBuffer& buffer) { return buffer.probe.reduction != Reduction::none; };
    return plan.has_learned() || std::ranges::any_of(plan.probes, reduces);
}

}  // namespace

BatchSimulator::BatchSimulator(const device::Context& context, Programs& programs, const Cache* cache, bool profiling)
    : context_(context),
      programs_(programs),
      cache_(cache),
      profiling_(profiling),
      queue_(context, profiling),
      memory_(context, queue_) {}

void BatchSimulator::start(const Batch& batch) {
    batch_ = &batch;
    launcher_.reset();
    memory_.load(batch);
    const std::size_t count = batch.runs.size();
    runs_.assign(count, {});
    readers_.assign(count, {});
    taken_.resize(count);
    statuses_.resize(count);
    block_ = {};

    const Digest key = codegen::program_digest(plan());
    if (const Digest paced = Digest(key).add(plan().block_steps).add(plan().step_seconds).add(count); paced != paced_) {
        pacer_.emplace(plan());
        paced_ = paced;
    }
    // A program's files in the cache are those that PoCL made since it was created, so only one may be in the making.
    static std::mutex compiling;
    const std::scoped_lock lock(compiling);
    const bool is_new = !programs_.contains(key);
    if (is_new) programs_.try_emplace(key, context_, codegen::program_source(plan()), codegen::build_options, cache_);
    launcher_.emplace(plan(), programs_.at(key), memory_.arenas(), profiling_, static_cast<std::uint32_t>(count),
                      false);
    if (!is_new) return;
    launcher_->warm_up(queue_, context_.device(), memory_.probes());
    programs_.at(key).store();
}

bool BatchSimulator::is_done() const { return std::ranges::all_of(runs_, &Run::has_ended); }

std::vector<std::size_t> BatchSimulator::run_block() {
    block_.first += block_.count;
    const std::uint64_t most = pacer_->next_steps();
    std::vector<std::size_t> active;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        taken_[i] =
            runs_[i].has_ended ? 0 : static_cast<std::uint32_t>(std::min(most, batch_->runs[i].steps - runs_[i].steps));
        if (!runs_[i].has_ended) active.push_back(i);
    }
    if (batch_->model.needs_replays()) memory_.save();
    for (launch(); shorten_for_replay(); launch()) memory_.restore();

    const SampleReader reader(plan(), batch_->model.dt);
    row_steps_.clear();
    std::vector<std::size_t> ended;
    for (const std::size_t i : active) {
        settle(i);
        if (!row_steps_.contains(taken_[i])) row_steps_[taken_[i]] = reader.steps_in({block_.first, taken_[i]});
        if (runs_[i].has_ended) ended.push_back(i);
    }
    if (plan().has_learned() && !ended.empty()) memory_.fetch_state(ended.front(), ended.back());
    return active;
}

void BatchSimulator::launch() {
    block_.count = *std::ranges::max_element(taken_);
    const double queued_at = pacer_->now();
    memory_.open_block(block_, taken_);
    std::vector<Launcher::Timing> timings;
    if (block_.count > 0) timings = launcher_->enqueue(queue_, block_, memory_.probes());
    memory_.close_block();
    pacer_->block_ended(block_.count, queued_at);
    launcher_->record(timings);
    for (std::size_t i = 0; i < runs_.size(); ++i) statuses_[i] = block_status(memory_.probes_of(i), taken_[i]);
}

/// False if the block holds.
bool BatchSimulator::shorten_for_replay() {
    double fullest = 0;
    bool passed_a_stop = false;
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        fullest = std::max(fullest, fullest_events(plan(), memory_.probes_of(i)).share);
        if (statuses_[i].word != plan::stop_requested || statuses_[i].step + 1 == taken_[i]) continue;
        taken_[i] = statuses_[i].step + 1;
        passed_a_stop = true;
    }
    if (fullest > 0) pacer_->events_filled(block_.count, fullest);
    if (fullest <= 1 || block_.count <= 1) return passed_a_stop && needs_exact_end(plan());
    for (std::uint32_t& steps : taken_) steps = std::min(steps, block_.count / 2);
    return true;
}

void BatchSimulator::settle(std::size_t index) {
    Run& run = runs_[index];
    BlockOutcome outcome =
        block_outcome(batch_->model, memory_.probes_of(index), {block_.first, taken_[index]}, statuses_[index]);
    run.steps += outcome.good_steps;
    run.stopped = outcome.stopped;
    run.failure = std::move(outcome.failure);
    run.has_ended = run.failure || run.stopped || run.steps == batch_->runs[index].steps;
}

void BatchSimulator::read(std::size_t index, SampleSink& sink) {
    const Run& run = runs_[index];
    std::optional<SampleReader>& reader = readers_[index];
    if (!reader) reader.emplace(plan(), batch_->model.dt);
    const Block good{block_.first, static_cast<std::uint32_t>(run.steps + 1 - block_.first)};
    reader->read(memory_.probes_of(index), row_steps_.at(taken_[index]), good, sink);
    if (!run.has_ended) return;
    if (!run.failure) reader->finish(sink);
    reader.reset();
}

std::vector<plan::Plan::Learned> BatchSimulator::learned(std::size_t index) const {
    return plan().has_learned() ? plan().learned(memory_.state_of(index)) : std::vector<plan::Plan::Learned>();
}

}  // namespace nefsim::run
