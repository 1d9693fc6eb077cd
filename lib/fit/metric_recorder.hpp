#pragma once
#include "stats/runs.hpp"
#include "sweep/crew.hpp"

namespace nefsim::fit {

/// Keeps the metrics and outcomes of a generation in memory, as a sweep's result would give them back.
class MetricRecorder : public sweep::Recorder {
public:
    /// `pending` are the runs of any one candidate, with the metrics of `layout`.
    MetricRecorder(const results::Layout& layout, const stats::Runs& pending, std::size_t candidates)
        : layout_(layout), candidates_(candidates, pending) {}

    void add_failure(std::size_t slot) override;
    void simulate(run::Engine& engine, const std::function<bool()>& keep_going,
                  const run::Engine::Deliver& on_block) override;

    const std::vector<stats::Runs>& candidates() const { return candidates_; }

private:
    class Sink;

    stats::Runs& runs_with(std::size_t slot) { return candidates_[slot / candidates_[0].size()]; }
    std::size_t place_of(std::size_t slot) const { return slot % candidates_[0].size(); }

    const results::Layout& layout_;
    std::vector<stats::Runs> candidates_;
};

}  // namespace nefsim::fit
