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
    std::shared_ptr<const ir::Graph> graph;  // only if it was asked for

    /// Whether a block may have to be undone, which takes a copy of the state.
    bool needs_replays(bool uses_barrier) const;
    /// All the buffers of a single run.
    std::uint64_t device_bytes() const;
};

/// Throws an `Error` if the device lacks the precision or the memory. Checkpoints need `keep_graph`.
PlannedModel plan_model(ir::Graph graph, const plan::DeviceLimits& limits, const plan::Options& options,
                        bool keep_graph = false);

}  // namespace nefsim::run
