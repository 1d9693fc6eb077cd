#pragma once
#include <memory>
#include <vector>

#include "plan/plan.hpp"

namespace nefsim::run {

/// A plan, and what a simulation still needs of its graph.
struct PlannedModel {
    plan::Plan plan;
    double dt = 0;
    std::vector<ir::Member> members;
    /// Only if it was asked for, or if a grid barrier may time out, to plan again without one.
    std::shared_ptr<const ir::Graph> graph;

    /// Whether a block may have to be undone, which takes a copy of the state.
    bool needs_replays() const;
    /// All of a simulator's buffers.
    std::uint64_t device_bytes() const;
};

/// Throws an `Error` if the device lacks the precision or the memory. Checkpoints need `keep_graph`.
PlannedModel plan_model(ir::Graph graph, const plan::DeviceLimits& limits, const plan::Options& options,
                        bool keep_graph = false);

}  // namespace nefsim::run
