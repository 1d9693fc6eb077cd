#include "run/planned_model.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/files.hpp"

namespace nefsim::run {
namespace {

/// PoCL grants buffers without counting them, and other drivers refuse only at their first use.
void require_room(const PlannedModel& model, const plan::DeviceLimits& limits) {
    const plan::Plan& plan = model.plan;
    const char* remedy = "choose another --device, probe less, lower --prealloc, or make the model smaller";
    if (model.device_bytes() > limits.memory_bytes) {
        throw Error(Exit::no_resources,
                    fmt::format("the model needs {} of device memory, and the device has {}\n{}",
                                describe_bytes(model.device_bytes()), describe_bytes(limits.memory_bytes), remedy));
    }
    const std::uint64_t largest = std::max({plan.constants.bytes, plan.tables.bytes, plan.state.bytes,
                                            plan.signals.bytes, plan.feed_bytes, plan.probe_bytes});
    if (largest > limits.max_buffer_bytes) {
        throw Error(Exit::no_resources,
                    fmt::format("the model needs {} of memory in one buffer, and the device allows {}\n{}",
                                describe_bytes(largest), describe_bytes(limits.max_buffer_bytes), remedy));
    }
}

}  // namespace

bool PlannedModel::needs_replays() const {
    const auto has_events = [](const plan::ProbeBuffer& buffer) { return buffer.probe.event_height > 0; };
    return plan.can_stop || plan.has_resident || std::ranges::any_of(plan.probes, has_events);
}

std::uint64_t PlannedModel::device_bytes() const {
    return plan.device_bytes() + (needs_replays() ? plan.state.bytes + plan.signal_bytes_to_undo : 0);
}

PlannedModel plan_model(ir::Graph graph, const plan::DeviceLimits& limits, const plan::Options& options) {
    if (options.precision == plan::Precision::float64 && !limits.has_float64) {
        throw Error(Exit::no_resources, "the device has no float64\nuse --precision float32, or another --device");
    }
    PlannedModel model;
    model.dt = graph.dt;
    model.members = graph.members;
    if (limits.has_ptx && options.allow_resident) model.graph = graph;
    model.plan = plan::make_plan(std::move(graph), limits, options);
    if (!model.plan.has_resident) model.graph.reset();
    require_room(model, limits);
    return model;
}

}  // namespace nefsim::run
