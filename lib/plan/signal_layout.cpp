#include "plan/signal_layout.hpp"

#include "plan/arena_builder.hpp"
#include "plan/rows.hpp"

namespace nefsim::plan {
namespace {

constexpr std::uint32_t local_bit = 1U << rows::REF_LOCAL_BIT;
constexpr std::uint32_t frame_alignment = 32;

std::vector<bool> find_local_signals(const Work& work) {
    const ir::Graph& graph = work.graph;
    const std::vector<ir::OperatorId> writers = ir::writers(graph);
    const auto is_constant = [&](ir::OperatorId id) { return graph.operators[id].as<ir::Constant>() != nullptr; };
    std::vector<bool> is_local(writers.size());
    for (std::size_t signal = 0; signal < writers.size(); ++signal) {
        const ir::OperatorId writer = writers[signal];
        is_local[signal] = writer != ir::no_operator && (is_constant(writer) || !work.is_staged(writer));
    }
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        for (const ir::Input* input : ir::inputs(graph.operators[id])) {
            for (const ir::Term& term : input->terms) {
                const ir::OperatorId writer = writers[term.signal];
                const bool leaves = work.schedule.places[writer].region != work.schedule.places[id].region;
                if (leaves && !is_constant(writer)) is_local[term.signal] = false;
            }
        }
    }
    return is_local;
}

std::uint32_t alignment(const Work& work, const ir::Operator& op, std::uint32_t size) {
    if (size >= 4 * work.machine.width) return work.machine.width;
    // These may keep 64-bit values in a signal.
    return op.as<ir::Expression>() != nullptr || op.as<ir::SparseProduct>() != nullptr ? 2 : 1;
}

}  // namespace

SignalLayout::SignalLayout(const Work& work, const std::vector<ir::OperatorId>& order)
    : offsets_(work.graph.signals.size()), is_local_(find_local_signals(work)), local_frame_(frame_alignment) {
    for (const ir::OperatorId id : order) {
        const ir::Operator& op = work.graph.operators[id];
        for (const ir::SignalId signal : ir::outputs(op)) {
            std::uint64_t& frame = is_local_[signal] ? local_frame_ : ring_frame_;
            frame = round_up(frame, alignment(work, op, work.graph.size_of(signal)));
            offsets_[signal] = static_cast<std::uint32_t>(frame);
            frame += work.graph.size_of(signal);
        }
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
    Arena arena{std::vector<std::byte>((ring_start() + ring_frame_) * real_bytes), size * real_bytes};
    const Reals reals(arena.head.data(), real_bytes);
    // Step 0 has the first frame of either kind.
    const auto write = [&](ir::SignalId signal, const Array& values, std::uint64_t skip) {
        const std::size_t first = (ref(signal) & rows::REF_OFFSET_MASK) + skip;
        for (std::size_t i = 0; i < values.size(); ++i) reals.set(first + i, values.values[i]);
    };
    for (const ir::Operator& op : work.graph.operators) {
        for (const ir::SignalId signal : ir::outputs(op)) {
            if (const auto* constant = op.as<ir::Constant>()) {
                write(signal, *constant->values, 0);
                write(signal, *constant->values, local_frame_);
            } else if (const ArrayPtr& initial = work.graph.signals[signal].initial) {
                write(signal, *initial, 0);
            }
        }
    }
    return arena;
}

}  // namespace nefsim::plan
