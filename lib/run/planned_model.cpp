#include "run/planned_model.hpp"

#include <algorithm>

namespace nefsim::run {

bool PlannedModel::needs_replays(bool uses_barrier) const {
    const auto has_events = [](const plan::ProbeBuffer& buffer) { return buffer.probe.event_height > 0; };
    return plan.can_stop || uses_barrier || std::ranges::any_of(plan.probes, has_events);
}

std::uint64_t PlannedModel::device_bytes() const {
    return plan.device_bytes() + (needs_replays(plan.has_resident) ? plan.state.bytes + plan.signal_bytes_to_undo : 0);
}

PlannedModel plan_model(ir::Graph graph, const plan::DeviceLimits& limits, const plan::Options& options,
                        bool keep_graph) {
    PlannedModel model;
    model.dt = graph.dt;
    model.members = graph.members;
    if (keep_graph) model.graph = std::make_shared<const ir::Graph>(graph);
    model.plan = plan::make_plan(std::move(graph), limits, options);
    return model;
}

}  // namespace nefsim::run
