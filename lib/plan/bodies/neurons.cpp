// Ensembles.
#include <algorithm>

#include "plan/bodies/bodies.hpp"
#include "plan/cost.hpp"
#include "plan/tiling.hpp"

namespace nefsim::plan {
namespace {

/// One value for each neuron, `stride` apart; null for zeros.
struct Column {
    const double* values = nullptr;
    std::size_t stride = 0;
    bool pads_with_zeros = false;
};

Column column_of(const ArrayPtr& values) {
    return values ? Column{values->values.data(), values->size() > 1 ? 1U : 0U} : Column{};
}

/// What a neuron has in the constants and in the state, in the order of kernels/operators/neurons.cl.
struct Columns {
    std::vector<Column> constants, state;
    std::vector<double> shared;

    Columns(const ir::Neurons& neurons, const NeuronsClass& kind) {
        constants.push_back(column_of(neurons.bias));
        if (kind.gained) constants.push_back(column_of(neurons.gain));
        const std::size_t dimensions = neurons.vector.size;
        for (std::size_t i = 0; i < kind.dimensions; ++i) {
            constants.push_back(i < dimensions ? Column{&neurons.encoders->values[i], dimensions} : Column{});
        }
        const std::size_t decoders_end = constants.size() + kind.outputs;
        for (const ir::Readout& readout : neurons.readouts) {
            for (std::size_t i = 0; i < readout.weights->rows(); ++i) {
                constants.push_back({&readout.weights->values[i * neurons.count], 1, true});
            }
        }
        constants.resize(decoders_end);
        for (const types::DeviceFunction& stage : neurons.stages) {
            for (const types::NamedValues& parameter : stage.parameters) {
                if (is_per_neuron(parameter)) {
                    constants.push_back(column_of(parameter.values));
                } else {
                    shared.push_back(parameter.values->values[0]);
                }
            }
            for (const types::NamedValues& variable : stage.state) state.push_back(column_of(variable.values));
        }
        for (const types::DeviceFunction& stage : neurons.stages) {
            for (const double constant : equation_constants(stage)) shared.push_back(constant);
        }
    }
};

/// Lays out `padded` places for `count` neurons from `first` on, pack by pack.
std::uint32_t add_packs(Emitter& out, ArenaBuilder& arena, std::shared_ptr<const std::vector<Column>> columns,
                        std::uint32_t first, std::uint32_t count, std::uint32_t padded) {
    const std::uint32_t width = out.machine.width;
    return out.reserve_reals(arena, columns->size() * padded, [=](Reals reals) {
        std::size_t place = 0;
        for (std::uint32_t pack = 0; pack < padded; pack += width) {
            for (const Column& column : *columns) {
                for (std::uint32_t i = pack; i < pack + width; ++i, ++place) {
                    if (column.values == nullptr || (i >= count && column.pads_with_zeros)) continue;
                    reals.set(place, column.values[(first + std::min(i, count - 1)) * column.stride]);
                }
            }
        }
    });
}

/// How many terms of each dimension a GPU keeps in registers. More are read from the table in every step.
std::uint32_t held_entries(const Work& work, ir::OperatorId id) {
    const std::uint32_t dimensions = work.notes[id].tiling.neurons.dimensions;
    if (work.machine.is_cpu() || dimensions == 0 || dimensions > work.machine.lanes) return 0;
    return work.is_staged(id) ? 2 : 4;
}

std::string model_name(const ir::Neurons& neurons) {
    std::string name;
    for (const types::DeviceFunction& stage : neurons.stages) {
        const std::string own = stage.equations ? "equations" : stage.name.substr(0, stage.name.rfind("_step"));
        name += (name.empty() ? "" : " + ") + own;
    }
    return name;
}

}  // namespace

Form neurons_form(const Work& work, ir::OperatorId id) {
    const ir::Neurons& neurons = *work.graph.operators[id].as<ir::Neurons>();
    const Tiling& tiling = work.notes[id].tiling;
    const NeuronsClass& kind = tiling.neurons;
    std::size_t states = 0;
    std::size_t parameters = 0;
    std::size_t own_parameters = 0;
    bool can_diverge = false;
    for (const types::DeviceFunction& stage : neurons.stages) {
        states += stage.state.size();
        parameters += stage.parameters.size();
        own_parameters += std::ranges::count_if(stage.parameters, is_per_neuron);
        // LIF's state is bounded for any finite current, and most of a typical run is spent on it.
        can_diverge = can_diverge || stage.equations || (!stage.state.empty() && stage.name != "lif_step");
    }
    Form form{"neurons (" + model_name(neurons) + ", " + std::to_string(kind.dimensions) + " in, " +
                  std::to_string(kind.outputs) + " out)",
              {},
              {"operators/neurons.cl"},
              {{"DIMENSIONS", kind.dimensions},
               {"OUTPUTS", kind.outputs},
               {"PACKS", tiling.packs},
               {"STREAMS", tiling.streams},
               {"ENTRIES", held_entries(work, id)},
               {"HAS_GAINED", kind.gained},
               {"HAS_CURRENT", kind.current},
               {"TAPS_ACTIVITY", kind.taps_activity},
               {"TAPS_INSIDES", kind.taps_insides},
               {"STATES", states},
               {"SHARED_PARAMETERS", parameters - own_parameters},
               {"OWN_PARAMETERS", own_parameters},
               {"FURTHER_INPUTS", neurons.further.size()},
               {"CHECKS_STATE", can_diverge}}};
    if (!tiling.streams) form.registers = tiling.packs * packs_held(neurons, kind) * work.machine.real_bytes / 4;
    form.neuron_stages = neurons.stages;
    return form;
}

void emit_neurons(Emitter& out, ir::OperatorId id) {
    const ir::Neurons& neurons = *out.work.graph.operators[id].as<ir::Neurons>();
    const Tiling& tiling = out.work.notes[id].tiling;
    const auto columns = std::make_shared<const Columns>(neurons, tiling.neurons);
    for (const types::DeviceFunction& stage : neurons.stages) {
        out.details.small_argument_bound = std::max(out.details.small_argument_bound, stage.small_argument_bound);
    }
    const Slicer gained(neurons.gained);
    const Slicer current(neurons.current);
    const std::vector<Slicer> further(neurons.further.begin(), neurons.further.end());

    rows::NeuronsRow row{};
    row.fault = out.fault(id);
    row.parameters = out.constants.add_reals(columns->shared);
    row.dimensions = neurons.vector.size;
    row.vector = out.gather_singly(neurons.vector);
    row.output_count = readout_rows(neurons);
    for (std::uint32_t first = 0, tile = 0; first < neurons.count; first += tiling.rows, ++tile) {
        row.count = std::min(tiling.rows, neurons.count - first);
        const std::uint32_t padded = round_up(row.count, tiling.packs * out.machine.width);
        row.constants = add_packs(out, out.constants, {columns, &columns->constants}, first, row.count, padded);
        row.state = add_packs(out, out.state, {columns, &columns->state}, first, row.count, padded);
        out.details.state_map.add({id, first, row.count, row.state, static_cast<std::uint32_t>(columns->state.size())});
        row.gained = out.gather(gained.slice(first, row.count));
        row.current = out.gather(current.slice(first, row.count));
        if (row.output_count > 0) row.outputs = out.layout.ref(neurons.readouts[0].output, tile * row.output_count);
        row.activity = out.layout.ref(neurons.activity, first);
        row.total_current = out.layout.ref(neurons.total_current, first);

        std::vector<std::uint32_t> extras;
        for (std::size_t i = 0; i < columns->state.size(); ++i) {
            extras.push_back(out.layout.ref(i < neurons.states.size() ? neurons.states[i] : ir::no_signal, first));
        }
        for (const Slicer& input : further) {
            const rows::Gather gather = out.gather(input.slice(first, row.count));
            extras.insert(extras.end(), {gather.entries, gather.runs, gather.depth});
        }
        row.extras = out.tables.add(extras);
        out.add_task(row, tile_cost(tiling.neurons) + pack_cost(tiling.neurons) * padded / out.machine.width);
        out.tasks.back().can_be_held = !tiling.streams;
    }
}

}  // namespace nefsim::plan
