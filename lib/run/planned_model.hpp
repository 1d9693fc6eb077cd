#pragma once
#include <optional>
#include <vector>

#include "plan/plan.hpp"

namespace nefsim::run {

/// A plan, and what a simulation still needs of its graph.
struct PlannedModel {
    plan::Plan plan;
    double dt = 0;
    std::vector<ir::Member> members;
    std::optional<ir::Graph> graph;  // only if a grid barrier may time out, to plan again without one

    /// Whether a block may have to be undone, which takes a copy of the state.
    bool needs_replays() const;
    /// All of a simulator's buffers.
    std::uint64_t device_bytes() const;
};

/// Throws an `Error` if the device lacks the precision or the memory.
PlannedModel plan_model(ir::Graph graph, const plan::DeviceLimits& limits, const plan::Options& options);

}  // namespace nefsim::run
