#include "plan/signal_layout.hpp"

#include <algorithm>

#include "ir/visit.hpp"
#include "plan/arena_builder.hpp"

namespace nefsim::plan {
namespace {

constexpr std::uint32_t local_bit = 1U << rows::REF_LOCAL_BIT;
constexpr std::uint32_t frame_alignment = 32;

std::vector<bool> find_local_signals(const Work& work) {
    std::vector<bool> is_local;
    for (const ir::OperatorId writer : work.writers) {
        is_local.push_back(writer != ir::no_operator && (work.is_steady(writer) || !work.is_staged(writer)));
    }
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        ir::for_each_term(work.graph.operators[id], [&](const ir::Term& term) {
            const ir::OperatorId writer = work.writers[term.signal];
            const bool leaves = work.schedule.places[writer].region != work.schedule.places[id].region;
            if (leaves && !work.is_steady(writer)) is_local[term.signal] = false;
        });
    }
    return is_local;
}

std::uint32_t alignment(const Work& work, ir::SignalId signal) {
    if (work.reals_of(signal) >= 4ULL * work.machine.width) return work.machine.width;
    const ir::Type type = work.graph.signals[signal].type;
    return type == ir::Type::fixed_point || type == ir::Type::scratch ? 2 : 1;  // for 64-bit values
}

}  // namespace

SignalLayout::SignalLayout(const Work& work, const std::vector<Group>& groups)
    : offsets_(work.graph.signals.size()), is_local_(find_local_signals(work)), local_frame_(frame_alignment) {
    const auto place_outputs = [&](ir::OperatorId id) {
        ir::for_each_output(work.graph.operators[id], [&](ir::SignalId signal) {
            std::uint64_t& frame = is_local_[signal] ? local_frame_ : ring_frame_;
            frame = round_up(frame, alignment(work, signal));
            offsets_[signal] = static_cast<std::uint32_t>(frame);
            frame += work.reals_of(signal);
        });
    };
    for (const Group& group : groups) std::ranges::for_each(group.operators, place_outputs);
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        if (work.is_steady(id)) place_outputs(id);
    }
    local_frame_ = round_up(local_frame_, frame_alignment);
    ring_frame_ = round_up(ring_frame_, ring_frame_ > frame_alignment ? frame_alignment : 2);
    require_addressable("signals", ring_start() + ring_frame_, rows::REF_OFFSET_MASK);
}

std::uint64_t SignalLayout::ring_start() const { return rows::BARRIER_WORDS + 2 * local_frame_; }

std::uint32_t SignalLayout::zero_ref() { return local_bit | rows::BARRIER_WORDS; }

std::uint32_t SignalLayout::ref(ir::SignalId signal, std::uint32_t index, bool delayed) const {
    if (signal == ir::no_signal) return rows::NOWHERE;
    const auto start = is_local_[signal] ? zero_ref() : static_cast<std::uint32_t>(ring_start());
    return (start + offsets_[signal] + index) | (delayed ? 1U << rows::REF_DELAYED_BIT : 0);
}

Arena SignalLayout::image(const Work& work, std::uint32_t ring_frames) const {
    const std::size_t real_bytes = work.machine.real_bytes;
    const std::uint64_t size = ring_start() + ring_frames * ring_frame_;
    require_addressable("signals", size);
    Arena arena{std::vector<std::byte>(rows::BARRIER_WORDS * real_bytes), size * real_bytes};
    // Step 0 has the first frame of either kind.
    const auto write = [&](ir::SignalId signal, const Array& values, std::uint64_t skip) {
        const std::size_t first = (ref(signal) & rows::REF_OFFSET_MASK) + skip;
        arena.head.resize(std::max(arena.head.size(), (first + values.size()) * real_bytes));
        for (std::size_t i = 0; i < values.size(); ++i)
            write_real(arena.head.data(), first + i, work.machine.precision, values.values[i]);
    };
    for (ir::SignalId signal = 0; signal < work.writers.size(); ++signal) {
        if (work.writers[signal] == ir::no_operator) continue;
        if (const Array* steady = work.prices[work.writers[signal]].steady_values) {
            write(signal, *steady, 0);
            write(signal, *steady, local_frame_);
        } else if (const ArrayPtr& initial = work.graph.signals[signal].initial) {
            write(signal, *initial, 0);
        }
    }
    return arena;
}

}  // namespace nefsim::plan
