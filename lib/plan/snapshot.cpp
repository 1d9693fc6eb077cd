#include "plan/snapshot.hpp"

#include <algorithm>
#include <utility>

#include "ir/visit.hpp"
#include "plan/arena_builder.hpp"
#include "plan/details.hpp"
#include "plan/rows.hpp"

namespace nefsim::plan {
namespace {

enum : std::size_t { state_stretch, local_stretch, ring_stretch };

std::vector<bool> find_delayed(const ir::Graph& graph) {
    std::vector<bool> is_delayed(graph.signals.size());
    for (const ir::Operator& op : graph.operators) {
        ir::for_each_term(op, [&](const ir::Term& term) {
            if (term.delayed && term.count > 0) is_delayed[term.signal] = true;
        });
    }
    return is_delayed;
}

void require_fit(bool fits) {
    if (!fits) throw Error(Exit::bad_input, "the checkpoint is damaged: its state does not fit its network");
}

/// With another number of parts, the first takes the whole sum.
Array in_parts(const Array& parts, std::size_t count) {
    if (parts.rows() == count) return parts;
    Array other = Array::filled({count, parts.columns()});
    for (std::size_t i = 0; i < parts.size(); ++i) other.values[i % parts.columns()] += parts.values[i];
    return other;
}

}  // namespace

StateImage::StateImage(const Plan& plan, const ir::Graph& graph, std::uint64_t step)
    : plan_(plan), step_(step), stretches_{{Argument::state}, {Argument::signals}, {Argument::signals}} {
    stretches_[state_stretch].bytes.resize(plan.state.bytes);
    find_signals(graph);
    for (const std::size_t index : {local_stretch, ring_stretch}) {
        std::uint64_t first = UINT64_MAX;
        std::uint64_t end = 0;
        for (const Parts& parts : signals_) {
            if (parts.stretch != index) continue;
            first = std::min(first, parts.first);
            end = std::max(end, parts.first + std::uint64_t{parts.count - 1} * parts.stride + parts.size);
        }
        if (end == 0) continue;
        stretches_[index].offset = first * plan.real_bytes();
        stretches_[index].bytes.resize((end - first) * plan.real_bytes());
    }
}

void StateImage::find_signals(const ir::Graph& graph) {
    const StateMap& map = plan_.details->state_map;
    std::map<ir::SignalId, PartialSum> sums;
    for (const PartialSum& sum : map.partial_sums) sums[sum.result] = sum;
    const std::vector<bool> is_delayed = find_delayed(graph);
    for (ir::SignalId signal = 0; signal < is_delayed.size(); ++signal) {
        if (!is_delayed[signal]) continue;
        const PartialSum sum = sums.contains(signal) ? sums[signal] : PartialSum{signal, signal};
        const std::uint32_t ref = map.refs[sum.parts];
        if (ref == rows::NOWHERE) throw std::logic_error("the plan has lost a signal that is read with a delay");
        const bool is_local = (ref >> rows::REF_LOCAL_BIT) != 0;
        const std::uint64_t frame = is_local ? step_ % 2 * map.local_frame : step_ % map.ring_frames * map.ring_frame;
        signals_.push_back({signal, is_local ? local_stretch : ring_stretch,
                            frame + (ref & rows::REF_OFFSET_MASK) + sum.first, graph.size_of(signal), sum.count,
                            sum.stride});
    }
}

std::map<ir::OperatorId, Shape> StateImage::operator_shapes() const {
    std::map<ir::OperatorId, Shape> shapes;
    for (const PackedState& piece : plan_.details->state_map.packed) {
        Shape& shape = shapes.try_emplace(piece.op, Shape{piece.variables, 0}).first->second;
        shape[1] += piece.count;
    }
    for (const auto& [op, matrix] : plan_.details->state_map.matrices) shapes[op] = matrix.shape;
    return shapes;
}

template <class Values, class Visit>
void StateImage::for_each_value(Values& operators, Values& signals, Visit visit) {
    const std::size_t real_bytes = plan_.real_bytes();
    const std::size_t width = plan_.details->machine.width;
    std::byte* const state = stretches_[state_stretch].bytes.data();
    for (const PackedState& piece : plan_.details->state_map.packed) {
        auto& values = operators.at(piece.op);
        for (std::size_t row = 0; row < piece.variables; ++row) {
            const std::size_t variable = piece.is_ring ? (step_ + piece.variables - row) % piece.variables : row;
            for (std::size_t i = 0, at = piece.skip; i < piece.count; ++i, ++at) {
                const std::size_t place = piece.offset + (at / width * piece.variables + variable) * width + at % width;
                visit(values.values[row * values.columns() + piece.first + i], state + place * real_bytes);
            }
        }
    }
    for (const auto& [op, matrix] : plan_.details->state_map.matrices) {
        auto& weights = operators.at(op);
        for (const MatrixTile& tile : matrix.tiles) {
            for (std::uint32_t i = 0; i < tile.rows; ++i) {
                const std::size_t first = (tile.first_row + i) * weights.columns() + tile.first_column;
                for (std::uint32_t j = 0; j < tile.columns; ++j) {
                    visit(weights.values[first + j], state + (tile.offset + tile.place(i, j)) * real_bytes);
                }
            }
        }
    }
    for (const Parts& parts : signals_) {
        Stretch& stretch = stretches_[parts.stretch];
        auto& values = signals.at(parts.signal).values;
        for (std::size_t i = 0; i < values.size(); ++i) {
            const std::uint64_t place = parts.first + i / parts.size * parts.stride + i % parts.size;
            visit(values[i], &stretch.bytes[place * real_bytes - stretch.offset]);
        }
    }
}

Snapshot StateImage::read() {
    Snapshot snapshot{step_};
    for (const auto& [op, shape] : operator_shapes()) snapshot.operators[op] = Array::filled(shape);
    for (const Parts& parts : signals_) snapshot.signals[parts.signal] = Array::filled({parts.count, parts.size});
    const std::size_t real_bytes = plan_.real_bytes();
    for_each_value(snapshot.operators, snapshot.signals,
                   [&](double& value, const std::byte* place) { value = read_real(place, real_bytes); });
    return snapshot;
}

void StateImage::write(const Snapshot& snapshot) {
    for (const auto& [op, shape] : operator_shapes()) {
        require_fit(snapshot.operators.contains(op) && snapshot.operators.at(op).shape == shape);
    }
    std::map<ir::SignalId, Array> signals;
    for (const Parts& parts : signals_) {
        const auto found = snapshot.signals.find(parts.signal);
        require_fit(found != snapshot.signals.end() && found->second.rank() == 2 &&
                    found->second.columns() == parts.size);
        signals[parts.signal] = in_parts(found->second, parts.count);
    }
    const std::size_t real_bytes = plan_.real_bytes();
    for_each_value(snapshot.operators, std::as_const(signals),
                   [&](double value, std::byte* place) { Reals(place, real_bytes).set(0, value); });
}

}  // namespace nefsim::plan
