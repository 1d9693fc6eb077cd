#include "plan/snapshot.hpp"

#include <algorithm>
#include <utility>

#include "plan/details.hpp"

namespace nefsim::plan {
namespace {

enum : std::size_t { state_stretch, local_stretch, ring_stretch };

std::size_t stretch_of(const DelayedSignal& signal) {
    return (signal.ref >> rows::REF_LOCAL_BIT) != 0 ? local_stretch : ring_stretch;
}

/// The place in the signals of value `index` of all parts together.
std::uint64_t place_of(const DelayedSignal& signal, std::size_t index, const rows::Header& header, std::uint64_t step) {
    const std::uint64_t frame = stretch_of(signal) == local_stretch ? step % 2 * header.local_frame
                                                                    : (step & header.ring_mask) * header.ring_frame;
    return frame + (signal.ref & rows::REF_OFFSET_MASK) + index / signal.size * signal.stride + index % signal.size;
}

std::map<ir::OperatorId, Shape> operator_shapes(const Details& details) {
    std::map<ir::OperatorId, Shape> shapes;
    for (const PackedState& piece : details.states) {
        shapes.try_emplace(piece.op, Shape{piece.variables, 0}).first->second[1] += piece.count;
    }
    return shapes;
}

/// With another number of parts, the first takes the whole sum.
Array in_parts(const Array& parts, std::size_t count) {
    if (parts.rows() == count) return parts;
    Array other = Array::filled({count, parts.columns()});
    for (std::size_t i = 0; i < parts.size(); ++i) other.values[i % parts.columns()] += parts.values[i];
    return other;
}

}  // namespace

void require_fit(bool fits) {
    if (!fits) throw Error(Exit::bad_input, "the checkpoint is damaged: its state does not fit its network");
}

StateImage::StateImage(const Plan& plan, std::uint64_t step)
    : details_(*plan.details), step_(step), stretches_{{Argument::state}, {Argument::signals}, {Argument::signals}} {
    stretches_[state_stretch].bytes.resize(plan.state.bytes);
    for (const std::size_t index : {local_stretch, ring_stretch}) {
        std::uint64_t first = UINT64_MAX;
        std::uint64_t end = 0;
        for (const DelayedSignal& signal : details_.delayed_signals) {
            if (stretch_of(signal) != index) continue;
            first = std::min(first, place_of(signal, 0, details_.header, step));
            end = std::max(end, place_of(signal, signal.count * signal.size - 1, details_.header, step) + 1);
        }
        if (end == 0) continue;
        stretches_[index].offset = first * plan.real_bytes();
        stretches_[index].bytes.resize((end - first) * plan.real_bytes());
    }
}

template <class Values, class Visit>
void StateImage::for_each_value(Values& operators, Values& signals, Visit visit) {
    const std::size_t width = details_.machine.width;
    for (const PackedState& piece : details_.states) {
        auto& values = operators.at(piece.op);
        for (std::size_t row = 0; row < piece.variables; ++row) {
            const std::size_t variable = piece.is_ring ? (step_ + piece.variables - row) % piece.variables : row;
            for (std::size_t i = 0; i < piece.count; ++i) {
                visit(values.values[row * values.columns() + piece.first + i], stretches_[state_stretch],
                      piece.place(variable, i, width));
            }
        }
    }
    for (const DelayedSignal& signal : details_.delayed_signals) {
        Stretch& stretch = stretches_[stretch_of(signal)];
        auto& values = signals.at(signal.signal).values;
        const std::uint64_t skipped = stretch.offset / details_.machine.real_bytes;
        for (std::size_t i = 0; i < values.size(); ++i) {
            visit(values[i], stretch, place_of(signal, i, details_.header, step_) - skipped);
        }
    }
}

Snapshot StateImage::read() {
    Snapshot snapshot{step_};
    for (const auto& [op, shape] : operator_shapes(details_)) snapshot.operators[op] = Array::filled(shape);
    for (const DelayedSignal& signal : details_.delayed_signals) {
        snapshot.signals[signal.signal] = Array::filled({signal.count, signal.size});
    }
    for_each_value(snapshot.operators, snapshot.signals, [&](double& value, const Stretch& from, std::size_t place) {
        value = read_real(from.bytes.data(), place, details_.machine.precision);
    });
    for (const UnpackedState& state : details_.unpacked_states) state.read(stretches_[state_stretch].bytes, snapshot);
    return snapshot;
}

void StateImage::write(const Snapshot& snapshot) {
    for (const auto& [op, shape] : operator_shapes(details_)) {
        require_fit(snapshot.operators.contains(op) && snapshot.operators.at(op).shape == shape);
    }
    for (const UnpackedState& state : details_.unpacked_states) state.write(snapshot, stretches_[state_stretch].bytes);
    std::map<ir::SignalId, Array> signals;
    for (const DelayedSignal& signal : details_.delayed_signals) {
        const auto found = snapshot.signals.find(signal.signal);
        require_fit(found != snapshot.signals.end() && found->second.rank() == 2 &&
                    found->second.columns() == signal.size);
        signals[signal.signal] = in_parts(found->second, signal.count);
    }
    for_each_value(snapshot.operators, std::as_const(signals), [&](double value, Stretch& to, std::size_t place) {
        write_real(to.bytes.data(), place, details_.machine.precision, value);
    });
}

}  // namespace nefsim::plan
