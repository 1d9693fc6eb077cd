#include <algorithm>
#include <bit>
#include <map>

#include "lower/shared/kind.hpp"
#include "lower/shared/slices.hpp"
#include "lower/shared/spiking.hpp"

namespace nefsim::lower {
namespace {

bool reduces(const ir::Recording& probe) { return probe.reduction != Reduction::none; }

/// The rows or events that a probe needs room for in a block.
std::uint64_t capacity_of(const ir::Recording& probe, std::uint32_t block_steps) {
    const std::uint64_t size = element_count(probe.shape);
    // Enough for a few spikes of every neuron in one step, and for 60 Hz throughout. More costs a shorter block.
    if (probe.event_height > 0)
        return std::min<std::uint64_t>(std::max(4 * size, size * block_steps / 16) + 16384, 1 << 27);
    const ir::Sampling& sampling = probe.sampling;
    if (reduces(probe) && sampling.part_steps == 0) return 1;
    const double spacing = reduces(probe) ? real(sampling.part_steps) : std::max(sampling.period, 1.0);
    return std::min<std::uint64_t>(block_steps, static_cast<std::uint64_t>(block_steps / spacing) + 2);
}

/// Two words a step: the row that a probe writes, and how many steps its reduction has seen. One more ends the block.
void fill_rows(const ir::Sampling& sampling, bool is_reduced, std::uint64_t first_step, std::uint32_t steps,
               std::byte* to) {
    std::uint32_t used = 0;
    std::uint64_t part = 0;
    for (std::uint64_t step = first_step; step < first_step + steps; ++step) {
        std::array<std::uint32_t, 2> words{rows::NOWHERE, 0};
        if (sampling.keeps(step)) {
            if (!is_reduced || used == 0 || sampling.part(step) != part) ++used;
            words[0] = used - 1;
            part = sampling.part(step);
            if (is_reduced) {
                const std::uint64_t before = sampling.periods_until(sampling.start + part * sampling.part_steps);
                words[1] = std::bit_cast<std::uint32_t>(static_cast<float>(sampling.periods_until(step) - before));
            }
        }
        std::memcpy(to + (step - first_step) * sizeof words, words.data(), sizeof words);
    }
    const std::uint32_t no_more = rows::NOWHERE;
    std::memcpy(to + 8ULL * steps, &no_more, sizeof no_more);
}

struct Probes : LoweringOf<ir::Probe> {
    using LoweringOf::LoweringOf;

    std::map<Digest, std::uint32_t> feeds;  // probes that sample alike share theirs

    std::uint64_t bytes_of(const ir::Recording& probe, std::uint32_t block_steps) const {
        const std::uint64_t capacity = capacity_of(probe, block_steps);
        return probe.event_height > 0 ? 4 + 8 * capacity : capacity * element_count(probe.shape) * machine.real_bytes;
    }

    Price price(OperatorId id) const override {
        return {
            .cost = 10,
            .exchanges = op(id).recording.event_height > 0,
            .joins_from = 1024,
            .sample_bytes = [this, id](std::uint32_t block_steps) { return bytes_of(op(id).recording, block_steps); }};
    }

    /// Counting spikes needs only their bits. It stores its row only when it must, so the host may not cut a block
    /// short.
    void tile(OperatorIds ids, PartialSums& /*sums*/) override {
        const bool calls_host =
            std::ranges::any_of(graph.operators, [](const ir::Operator& any) { return any.as<ir::HostCall>(); });
        for (const OperatorId id : ids) {
            const ir::Recording& probe = op(id).recording;
            const bool adds = probe.reduction == Reduction::mean || probe.reduction == Reduction::sum;
            if (probe.event_height > 0 || (adds && !calls_host)) op(id).spikes = bits_at_hand(work, op(id).input);
        }
    }

    Form form(OperatorId id) const override {
        const ir::Recording& probe = op(id).recording;
        if (!op(id).stored) return {};
        if (op(id).spikes && probe.event_height > 0) {
            Form form = spiking_form("event probes", {"events"}, {{"BY_BITS", 1}});
            form.tile_steps = tuning.stateless_steps;
            return form;
        }
        if (op(id).spikes)
            return spiking_form("spike counts", {"metric"},
                                {{"BY_BITS", 1}, {"MEAN", probe.reduction == Reduction::mean}});
        if (probe.event_height > 0)
            return {"event probes", {"kernels/operators/events.cl"}, {}, tuning.stateless_steps};
        if (!reduces(probe)) return {"probes", {"kernels/operators/probe.cl"}, {}, tuning.stateless_steps};
        using enum Reduction;
        return {"metrics",
                {"kernels/operators/metric.cl"},
                {{"MEAN", probe.reduction == mean},
                 {"SUM", probe.reduction == sum},
                 {"MIN", probe.reduction == min},
                 {"MAX", probe.reduction == max},
                 {"RMS", probe.reduction == rms},
                 {"STD", probe.reduction == deviation},
                 {"STEPS", work.is_staged(id) ? std::min(tuning.gathered_steps, 8U) : 1}}};
    }

    std::uint32_t feed_of(Emitter& out, const ir::Recording& probe) {
        const ir::Sampling sampling = probe.sampling;
        const bool is_reduced = reduces(probe);
        if (!is_reduced && sampling.period <= 1 && sampling.start == 0 && sampling.end == UINT64_MAX)
            return rows::NOWHERE;
        const Digest key = Digest().add(is_reduced).add_bytes(&sampling, sizeof sampling);
        if (feeds.contains(key)) return feeds[key];
        const std::uint32_t offset = feeds[key] = out.feed.reserve(2ULL * out.plan.block_steps + 2);
        out.details.feeds.push_back(
            {Digest(key).add(offset), [=](std::uint64_t first, std::uint32_t steps, std::byte* feed) {
                 fill_rows(sampling, is_reduced, first, steps, feed + 4ULL * offset);
             }});
        return offset;
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) emit_one(out, id, op(id).recording, op(id).input);
    }

    void emit_one(Emitter& out, OperatorId id, const ir::Recording& probe, const ir::Input& input) {
        const bool is_events = probe.event_height > 0;
        const std::uint64_t capacity = capacity_of(probe, out.plan.block_steps);
        const std::uint32_t start = out.probes.reserve(bytes_of(probe, out.plan.block_steps) / 4, 16);
        out.plan.probes.push_back({probe, 4ULL * start, capacity});

        rows::ProbeRow row{.fault = out.fault(id),
                           .width = input.size,
                           .feed = feed_of(out, probe),
                           .capacity = static_cast<std::uint32_t>(capacity)};
        if (is_events) {
            row.constants = out.constants.add_reals(std::array{1 / probe.event_height});
            out.explain_fault(id, "a neuron's output is no whole number of spikes",
                              "events count spikes, and a neuron from equations gives one as 1 / dt; probe graded "
                              "output without \"events\"");
        }
        // Each task of events takes a turn at one counter, so there should be few.
        const std::uint32_t most = std::max(tuning.light_task_values, is_events ? 8 * machine.width : 0);
        const Slicer slicer(input);
        const ir::BitRange& spikes = op(id).spikes;
        const auto cuts = cut_input(input, machine.width, spikes ? (adds_atomically(machine) ? 512 : 2048) : most);
        for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
            row.first = cuts[i];
            row.count = cuts[i + 1] - cuts[i];
            row.input = out.gather(slicer.slice(row.first, row.count));
            row.probes = is_events ? start : start + row.first * (machine.real_bytes / 4);
            if (reduces(probe)) {
                const std::uint32_t kept = probe.reduction == Reduction::deviation ? 4 : 2;
                row.state = out.state.reserve(std::uint64_t{kept} * round_up(row.count, machine.width), machine.width);
                out.keep_state({id, row.first, row.count, row.state, kept});
            }
            if (spikes) {
                out.add_task(rows::SpikeProbeRow{row, out.ref(spikes.words), spikes.first + row.first,
                                                 out.ref(input) + row.first},
                             60 + row.count * (0.05 + 30 * share_of_spikes(graph)));
                continue;
            }
            out.add_task(row, 60 + 4.0 * row.input.depth * machine.vector +
                                  (is_events ? 30 : 8) * real(machine.whole_packs(row.count)));
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::Probe, Probes)

}  // namespace nefsim::lower
