#include "lower/shared/neuron_tasks.hpp"

#include <algorithm>

#include "codegen/calls.hpp"
#include "lower/shared/slices.hpp"
#include "lower/shared/spiking.hpp"
#include "support/rounding.hpp"

namespace nefsim::lower {
namespace {

/// One value for each neuron, `stride` apart in an array from `first` on; no array for zeros.
struct Column {
    ArrayPtr array;
    std::size_t first = 0, stride = 0;
    bool pads_with_zeros = false;
};

Column column_of(const ArrayPtr& values) { return {values, 0, values && values->size() > 1 ? 1U : 0U}; }

/// What a neuron has among the weights and in the state, in the order of kernels/operators/neuron_packs.cl.
struct Columns {
    std::vector<Column> fixed, state;

    Columns(const ir::Neurons& neurons, const NeuronsClass& kind) {
        fixed.push_back(column_of(neurons.bias));
        if (kind.gained) fixed.push_back(column_of(neurons.gain));
        const std::size_t encoders_end = fixed.size() + kind.dimensions;
        for (std::size_t i = 0; i < neurons.vector.size; ++i) {
            fixed.push_back({neurons.encoders.values, i, neurons.vector.size});
        }
        fixed.resize(encoders_end);
        for (const auto& [weights, output] : neurons.readouts) {
            for (std::size_t i = 0; i < weights.rows(); ++i)
                fixed.push_back({weights.values, i * neurons.count, 1, true});
        }
        fixed.resize(encoders_end + kind.outputs);
        for (const ir::DeviceFunction& stage : neurons.stages) {
            for (const ir::NamedValues& parameter : stage.parameters) {
                if (codegen::is_per_neuron(parameter)) fixed.push_back(column_of(parameter.values));
            }
            for (const ir::NamedValues& variable : stage.state) state.push_back(column_of(variable.values));
        }
    }
};

/// The neurons of one task: `count` from `first` on of each ensemble, and spare places up to `padded`. The ensembles
/// take turns, `step` places apart.
struct Tile {
    std::shared_ptr<const std::vector<Columns>> ensembles;
    std::uint32_t width, step, first, count, padded;

    void lay_out(const plan::Transfer& transfer, std::vector<Column> Columns::*which) const {
        for (std::uint32_t place = 0; place < step; ++place) {
            const std::vector<Column>& columns =
                (*ensembles)[std::min<std::size_t>(place, ensembles->size() - 1)].*which;
            for (std::size_t c = 0; c < columns.size(); ++c) {
                if (columns[c].array)
                    lay_out(transfer.of(*columns[c].array), columns[c], place, c * width, columns.size());
            }
        }
    }

    void lay_out(auto move, const Column& column, std::uint32_t place, std::size_t start, std::size_t columns) const {
        const std::uint32_t end = column.pads_with_zeros ? count : padded;
        for (std::uint32_t i = 0; i < end; ++i, place += step) {
            const std::uint32_t lane = place & (width - 1);
            move((place - lane) * columns + start + lane,
                 column.first + (first + std::min(i, count - 1)) * column.stride);
        }
    }

    /// Fills in the row's weights and state.
    void store(Emitter& out, OperatorIds ids, rows::NeuronsRow& row) const {
        const std::size_t places = std::size_t{padded} * step, states = ensembles->front().state.size();
        row.count = count * step;
        row.weights =
            out.add_fixed(ensembles->front().fixed.size() * places,
                          [tile = *this](const plan::Transfer& transfer) { tile.lay_out(transfer, &Columns::fixed); });
        std::vector<std::byte> image(states * places * out.machine.real_bytes);
        lay_out({image.data(), out.machine.precision, out.work.contents, false}, &Columns::state);
        row.state = out.state.add(image, width);
        for (std::uint32_t i = 0; i < ids.size(); ++i) {
            out.keep_state({ids[i], first, count, row.state, static_cast<std::uint32_t>(states), i, step});
        }
    }
};

const ir::Neurons& neurons_of(const Emitter& out, OperatorId id) {
    return *out.work.graph.operators[id].as<ir::Neurons>();
}

std::vector<Tile> tiles_of(const Emitter& out, OperatorIds ids, const NeuronsTiling& tiling) {
    auto ensembles = std::make_shared<std::vector<Columns>>();
    for (const OperatorId id : ids) ensembles->emplace_back(neurons_of(out, id), tiling.kind);
    const std::uint32_t width = out.machine.width, step = tiling.is_bundled ? width : 1;
    std::vector<Tile> tiles;
    for (std::uint32_t first = 0, all = neurons_of(out, ids[0]).count; first < all; first += tiling.neurons) {
        const std::uint32_t count = std::min(tiling.neurons, all - first);
        tiles.push_back({ensembles, width, step, first, count, round_up(count, tiling.packs * width / step)});
    }
    return tiles;
}

void append(std::vector<std::uint32_t>& words, rows::Gather gather) {
    words.insert(words.end(), {gather.entries, gather.runs, gather.depth});
}

}  // namespace

void emit_ensemble(Emitter& out, OperatorId id, const NeuronsTiling& tiling) {
    const ir::Neurons& neurons = neurons_of(out, id);
    std::vector<rows::Inlet> inlets;
    for (const ir::Input& inlet : neurons.inlets)
        inlets.push_back(inlet.size > 0 ? place_of_inlet(out, inlet) : rows::Inlet());
    const Slicer gained(neurons.gained);
    const Slicer current(neurons.current);
    const std::vector<Slicer> further(neurons.further.begin(), neurons.further.end());
    rows::NeuronsRow row{.fault = out.fault(id),
                         .parameters = out.constants.add_reals(shared_parameters(neurons)),
                         .dimensions = neurons.vector.size,
                         .vector = out.gather_singly(neurons.vector),
                         .output_count = neurons.readout_rows()};
    for (const Tile& tile : tiles_of(out, {&id, 1}, tiling)) {
        tile.store(out, {&id, 1}, row);
        row.gained = out.gather(gained.slice(tile.first, tile.count));
        row.current = out.gather(current.slice(tile.first, tile.count));
        row.outputs = out.layout.ref(neurons.decoded, tile.first / tiling.neurons * row.output_count);
        row.activity = out.layout.ref(neurons.activity, tile.first);
        row.total_current = out.layout.ref(neurons.total_current, tile.first);
        std::vector<std::uint32_t> extras;
        for (const ir::SignalId state : neurons.states) extras.push_back(out.layout.ref(state, tile.first));
        for (const Slicer& input : further) append(extras, out.gather(input.slice(tile.first, tile.count)));
        if (is_among_synapses(neurons)) extras.insert(extras.end(), {out.layout.ref(neurons.spike_bits), tile.first});
        for (const auto& [ring, lag, unit] : inlets)
            extras.insert(extras.end(),
                          {ring.state + tile.first * (8 / out.machine.real_bytes), ring.stride, ring.slots, lag, unit});
        row.extras = out.tables.add(extras);
        out.add_task(row, tiling.kind.tile_cost() + tiling.kind.pack_cost() * out.machine.packs(tile.padded));
        out.tasks.back().can_be_held = !tiling.streams;
    }
}

void emit_bundle(Emitter& out, OperatorIds ids, const NeuronsTiling& tiling) {
    const auto count = static_cast<std::uint32_t>(ids.size());
    const std::uint32_t width = out.machine.width, outputs = tiling.kind.outputs;
    std::vector<ir::Input> dimensions(tiling.kind.dimensions, {count, {}});
    std::vector<std::uint32_t> faults, extras;
    for (const OperatorId id : ids) {
        for (const ir::Term& term : neurons_of(out, id).vector.terms) {
            for (std::uint32_t i = 0; i < term.count; ++i) {
                dimensions[term.to + i].terms.push_back({term.signal, term.from + i,
                                                         static_cast<std::uint32_t>(faults.size()), 1, term.weight,
                                                         term.delayed});
            }
        }
        faults.push_back(out.fault(id));
    }
    ir::Input all{tiling.kind.dimensions * width, {}};
    for (std::uint32_t i = 0; i < dimensions.size(); ++i) {
        if (out.machine.tuning.lanes == 1) {
            append(extras, out.gather_in_order(dimensions[i]));
            continue;
        }
        for (const ir::Term& term : dimensions[i].terms) all.terms.emplace_back(term).to += i * width;
    }
    rows::NeuronsRow row{.fault = out.tables.add(faults),
                         .parameters = out.constants.add_reals(shared_parameters(neurons_of(out, ids[0]))),
                         .vector = out.gather_singly(all),
                         .output_count = count,
                         .extras = out.tables.add(extras)};
    for (const Tile& tile : tiles_of(out, ids, tiling)) {
        tile.store(out, ids, row);
        std::vector<std::uint32_t> refs(std::size_t{outputs} * width, rows::NOWHERE);
        for (std::uint32_t i = 0; i < outputs * count; ++i) {
            refs[i / count * width + i % count] = out.layout.ref(neurons_of(out, ids[i % count]).decoded,
                                                                 tile.first / tiling.neurons * outputs + i / count);
        }
        row.outputs = out.tables.add(refs);
        out.add_task(row, tiling.kind.tile_cost() + tiling.kind.pack_cost() * tile.padded);
    }
}

}  // namespace nefsim::lower
