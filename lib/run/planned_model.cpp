#include "run/planned_model.hpp"

#include <algorithm>

namespace nefsim::run {
bool PlannedModel::needs_replays() const {
    const auto has_events = [](const plan::ProbeBuffer& buffer) { return buffer.probe.event_height > 0; };
    return plan.can_stop || plan.has_resident || std::ranges::any_of(plan.probes, has_events);
}

std::uint64_t PlannedModel::device_bytes() const {
    return plan.device_bytes() + (needs_replays() ? plan.state.bytes + plan.signal_bytes_to_undo : 0);
}

PlannedModel plan_model(ir::Graph graph, const plan::DeviceLimits& limits, const plan::Options& options,
                        bool keep_graph) {
    PlannedModel model;
    model.dt = graph.dt;
    model.members = graph.members;
    if (keep_graph || (limits.has_ptx && options.allow_resident))
        model.graph = std::make_shared<const ir::Graph>(graph);
    model.plan = plan::make_plan(std::move(graph), limits, options);
    if (!keep_graph && !model.plan.has_resident) model.graph.reset();
    return model;
}

}  // namespace nefsim::run
