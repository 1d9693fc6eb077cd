#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "plan/bodies/bodies.hpp"
#include "plan/cost.hpp"
#include "plan/host_calls.hpp"
#include "plan/launches.hpp"
#include "plan/legalize.hpp"
#include "plan/schedule.hpp"
#include "plan/tiling.hpp"
#include "support/files.hpp"

namespace nefsim::plan {
namespace {

constexpr double mebibyte = 1 << 20;

double total_cost(const Work& work) {
    double cost = 0;
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) cost += effort(work, id).cost;
    return cost;
}

std::vector<ir::OperatorId> layout_order(const Work& work, const std::vector<Group>& groups) {
    std::vector<ir::OperatorId> order;
    for (const Group& group : groups) order.insert(order.end(), group.operators.begin(), group.operators.end());
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        if (work.graph.operators[id].as<ir::Constant>() != nullptr) order.push_back(id);
    }
    return order;
}

/// Long enough to hide the launches of a block, and short enough for its signals and samples to stay in cache or at
/// least small beside the model. One less than a power of two fills the ring of signals.
std::uint32_t choose_block_steps(const Work& work, const std::vector<Group>& groups, const SignalLayout& layout) {
    const Machine& machine = work.machine;
    std::set<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>> launches;
    std::vector<const ir::Probe*> probes;
    double array_bytes = 0;
    for (const Group& group : groups) {
        const bool staged = work.is_staged(group.operators[0]);
        launches.emplace(group.place.region, staged ? group.place.phase : 0, staged ? group.form : 0);
        for (const ir::OperatorId id : group.operators) {
            array_bytes += effort(work, id).array_bytes;
            if (const auto* probe = work.graph.operators[id].as<ir::Probe>()) probes.push_back(probe);
        }
    }
    const double overhead = (static_cast<double>(launches.size()) + 12) * machine.launch_seconds;
    const double budget =
        std::max((machine.is_cpu() ? 16 : 128) * mebibyte / machine.shares / machine.crowding, array_bytes / 3);
    const auto bytes_for = [&](std::uint32_t frames) {
        std::uint64_t bytes = static_cast<std::uint64_t>(frames) * layout.ring_frame() * machine.real_bytes;
        for (const ir::Probe* probe : probes) bytes += 2 * probe_bytes(*probe, frames - 1, machine.real_bytes);
        return static_cast<double>(bytes);
    };
    std::uint32_t frames = 2;
    const auto is_short = [&] { return frames < 64 || frames * work.schedule.step_seconds < 60 * overhead; };
    while (frames < 16384 && is_short() && bytes_for(2 * frames) <= budget) frames *= 2;
    return frames - 1;
}

/// PoCL grants buffers without counting them, and other drivers refuse only at their first use.
void require_room(const Plan& plan, const DeviceLimits& device) {
    const auto require = [](std::uint64_t needed, const char* what, std::uint64_t limit) {
        if (limit == 0 || needed <= limit) return;
        throw Error(Exit::no_resources,
                    fmt::format("the model needs {} of {}, and the device allows {}\n"
                                "choose another --device, probe less, lower --prealloc, or make the model smaller",
                                describe_bytes(needed), what, describe_bytes(limit)));
    };
    require(plan.device_bytes(), "device memory", device.memory_bytes);
    require(std::max({plan.constants.bytes, plan.tables.bytes, plan.state.bytes, plan.signals.bytes, plan.feed_bytes,
                      plan.probe_bytes}),
            "memory in one buffer", device.max_buffer_bytes);
}

void map_signals(Emitter& out, std::uint32_t ring_frames) {
    StateMap& map = out.details.state_map;
    map.partial_sums = out.work.partial_sums;
    map.local_frame = out.layout.local_frame();
    map.ring_frame = out.layout.ring_frame();
    map.ring_frames = ring_frames;
    const std::vector<ir::OperatorId> writers = ir::writers(out.work.graph);
    for (ir::SignalId signal = 0; signal < writers.size(); ++signal) {
        map.refs.push_back(out.layout.ref(writers[signal] == ir::no_operator ? ir::no_signal : signal));
    }
}

void finish_arenas(Emitter& out) {
    Plan& plan = out.plan;
    const std::uint32_t ring_frames = std::bit_ceil(plan.block_steps + 1);
    map_signals(out, ring_frames);
    plan.signals = out.layout.image(out.work, ring_frames);
    plan.signal_bytes_to_undo = out.layout.ring_start() * out.machine.real_bytes;
    plan.feed_bytes = out.feed.bytes();
    plan.probe_bytes = out.probes.bytes();
    // The sizes come first, so that the host does not fill arenas that the device cannot hold.
    plan.constants.bytes = out.constants.bytes();
    plan.tables.bytes = out.tables.bytes();
    plan.state.bytes = out.state.bytes();
    require_room(plan, out.machine.device);
    plan.constants = out.constants.finish();
    plan.tables = out.tables.finish();
    plan.state = out.state.finish();
    const rows::Header header{.ring_mask = ring_frames - 1,
                              .ring_frame = out.layout.ring_frame(),
                              .local_frame = out.layout.local_frame(),
                              .state_stride = out.state.size(),
                              .signals_stride = static_cast<std::uint32_t>(plan.signals.bytes / out.machine.real_bytes),
                              .probes_stride = out.probes.size()};
    std::memcpy(plan.tables.head.data(), &header, sizeof header);
}

}  // namespace

Plan make_plan(ir::Graph graph, const DeviceLimits& device, const Options& options) {
    if (options.precision == Precision::float64 && !device.has_float64) {
        throw Error(Exit::no_resources, "the device has no float64\nuse --precision float32, or another --device");
    }
    gather_host_inputs(graph);
    Work work{std::move(graph), Machine(device, options.precision)};
    prepare_operators(work);
    if (options.runs > 1) work.machine.share_among(options.runs, total_cost(work));
    work.schedule = make_schedule(work, options.mode);
    cut_into_tiles(work);
    simplify_inputs(work);
    work.schedule = make_schedule(work, options.mode);

    auto details = std::make_shared<Details>(Details{work.machine, work.graph.dt});
    const std::vector<Group> groups = make_groups(work, details->forms);
    const SignalLayout layout(work, layout_order(work, groups));

    Plan plan{.options = options, .step_seconds = work.schedule.step_seconds, .details = details};
    const std::uint64_t wanted =
        options.block_steps != 0 ? options.block_steps : choose_block_steps(work, groups, layout);
    plan.block_steps =
        static_cast<std::uint32_t>(std::clamp<std::uint64_t>(std::min(wanted, options.steps), 1, 1 << 30));
    plan.runs_at_once = work.machine.shares * work.machine.crowding;
    plan.can_stop =
        std::ranges::any_of(work.graph.operators, [](const ir::Operator& op) { return op.as<ir::Stop>() != nullptr; });

    Emitter out(work, layout, plan, *details);
    for (auto first = groups.begin(), end = first; first != groups.end(); first = end) {
        end = std::find_if(first, groups.end(),
                           [&](const Group& group) { return group.place.region != first->place.region; });
        add_region(out, {first, end});
    }
    finish_arenas(out);
    return plan;
}

}  // namespace nefsim::plan
