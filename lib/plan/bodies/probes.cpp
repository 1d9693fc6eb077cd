// Probes of every kind, and the stop.
#include <algorithm>
#include <cmath>

#include "plan/bodies/bodies.hpp"

namespace nefsim::plan {
namespace {

bool reduces(const ir::Probe& probe) { return probe.reduction != Reduction::none; }

/// Probes that sample alike share their part of the feed.
std::uint32_t feed_of(Emitter& out, const ir::Probe& probe) {
    const ir::Sampling& sampling = probe.sampling;
    if (!reduces(probe) && sampling.period <= 1 && sampling.start == 0 && sampling.end == UINT64_MAX)
        return rows::NOWHERE;
    for (const SamplingFeed& feed : out.details.sampling_feeds) {
        if (feed.sampling == sampling && feed.reduces == reduces(probe)) return feed.offset;
    }
    const std::uint32_t offset = out.feed.reserve(2ULL * out.plan.block_steps);
    out.details.sampling_feeds.push_back({sampling, reduces(probe), offset});
    return offset;
}

}  // namespace

std::uint64_t probe_capacity(const ir::Probe& probe, std::uint32_t block_steps) {
    const std::uint64_t size = probe.input.size;
    // Enough for a few spikes of every neuron in one step, and for 60 Hz throughout. More costs a shorter block.
    if (probe.event_height > 0)
        return std::min<std::uint64_t>(std::max(4 * size, size * block_steps / 16) + 16384, 1 << 27);
    const ir::Sampling& sampling = probe.sampling;
    if (reduces(probe) && sampling.part_steps == 0) return 1;
    const double spacing = reduces(probe) ? static_cast<double>(sampling.part_steps) : std::max(sampling.period, 1.0);
    return std::min<std::uint64_t>(block_steps, static_cast<std::uint64_t>(block_steps / spacing) + 2);
}

std::uint64_t probe_bytes(const ir::Probe& probe, std::uint32_t block_steps, std::size_t real_bytes) {
    const std::uint64_t capacity = probe_capacity(probe, block_steps);
    return probe.event_height > 0 ? 4 + 8 * capacity : capacity * probe.input.size * real_bytes;
}

Form probe_form(const Work& work, ir::OperatorId id) {
    const auto* probe = work.graph.operators[id].as<ir::Probe>();
    const std::uint32_t tile_steps = stateless_tile_steps(work.machine);
    if (probe == nullptr) return {"stop", {}, {"operators/stop.cl"}, {}, tile_steps};
    if (probe->event_height > 0) return {"event probes", {}, {"operators/events.cl"}, {}, tile_steps};
    if (!reduces(*probe)) return {"probes", {}, {"operators/probe.cl"}, {}, tile_steps};
    using enum Reduction;
    const Reduction own = probe->reduction;
    return {"metrics",
            {},
            {"operators/metric.cl"},
            {{"MEAN", own == mean},
             {"SUM", own == sum},
             {"MIN", own == min},
             {"MAX", own == max},
             {"RMS", own == rms},
             {"STEPS", work.machine.is_cpu() || !work.is_staged(id) ? 1 : 8}}};
}

void emit_probe(Emitter& out, ir::OperatorId id) {
    const ir::Operator& op = out.work.graph.operators[id];
    const Machine& machine = out.machine;
    rows::ProbeRow row{};
    if (const auto* stop = op.as<ir::Stop>()) {
        row.input = out.gather(stop->input);
        row.fault = stop_requested;
        out.add_task(row, 60);
        return;
    }
    const ir::Probe& probe = *op.as<ir::Probe>();
    const bool is_events = probe.event_height > 0;
    const std::uint64_t capacity = probe_capacity(probe, out.plan.block_steps);
    const std::uint32_t start =
        out.probes.reserve(probe_bytes(probe, out.plan.block_steps, machine.real_bytes) / 4, 16);
    out.plan.probes.push_back({probe, 4ULL * start, capacity});
    out.plan.probes.back().probe.input.terms = {};

    row.fault = out.fault(id);
    row.width = probe.input.size;
    row.feed = feed_of(out, probe);
    row.capacity = static_cast<std::uint32_t>(capacity);
    if (is_events) row.constants = out.constants.add_reals(std::array{1 / probe.event_height});
    // Each task of events takes a turn at one counter, so there should be few.
    const std::uint32_t most = std::max(light_task_values(machine), is_events ? 8 * machine.width : 0);
    const Slicer slicer(probe.input);
    const auto cuts = cut_input(probe.input, machine.width, most);
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
        row.first = cuts[i];
        row.count = cuts[i + 1] - cuts[i];
        row.input = out.gather(slicer.slice(row.first, row.count));
        row.probes = is_events ? start : start + row.first * (machine.real_bytes / 4);
        if (reduces(probe)) {
            row.state = out.state.reserve(2ULL * round_up(row.count, machine.width), machine.width);
            out.details.state_map.add({id, row.first, row.count, row.state, 2});
        }
        out.add_task(row, 60 + 4.0 * row.input.depth * machine.vector +
                              (is_events ? 30 : 8) * static_cast<double>(machine.packs(row.count)));
    }
}

}  // namespace nefsim::plan
