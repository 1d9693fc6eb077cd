#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/calls.hpp"
#include "lower/shared/neuron_tiles.hpp"
#include "lower/shared/slices.hpp"

namespace nefsim::lower {
namespace {

constexpr std::uint32_t max_fused_dimensions = 64;

/// One value for each neuron, `stride` apart in an array from `first` on; no array for zeros.
struct Column {
    ArrayPtr array;
    std::size_t first = 0, stride = 0;
    bool pads_with_zeros = false;
};

Column column_of(const ArrayPtr& values) { return {values, 0, values && values->size() > 1 ? 1U : 0U}; }

/// What a neuron has among the weights and in the state, in the order of kernels/operators/neurons.cl.
struct Columns {
    std::vector<Column> fixed, state;
    std::vector<double> shared;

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
                codegen::is_per_neuron(parameter) ? fixed.push_back(column_of(parameter.values))
                                                  : shared.push_back(parameter.values->values[0]);
            }
            for (const ir::NamedValues& variable : stage.state) state.push_back(column_of(variable.values));
        }
        for (const ir::DeviceFunction& stage : neurons.stages) codegen::append_constants(stage, shared);
    }
};

/// `padded` places for `count` neurons from `first` on, pack by pack.
struct Packs {
    std::uint32_t width, first, count, padded;

    void lay_out(const plan::Transfer& transfer, const std::vector<Column>& columns) const {
        for (std::size_t c = 0; c < columns.size(); ++c) {
            const Column& column = columns[c];
            if (!column.array) continue;
            const auto move = transfer.of(*column.array);
            const std::uint32_t end = column.pads_with_zeros ? count : padded;
            for (std::uint32_t pack = 0; pack < end; pack += width) {
                for (std::uint32_t i = pack; i < std::min(pack + width, end); ++i) {
                    move(pack * columns.size() + c * width + (i - pack),
                         column.first + (first + std::min(i, count - 1)) * column.stride);
                }
            }
        }
    }
};

std::string respond_function(const std::vector<ir::DeviceFunction>& stages) {
    codegen::Caller caller;
    codegen::Elements shared{"(real)shared[{}]"}, own{"own[{}]"}, state{"state[{}]"}, further{"further[{}]"};
    std::size_t constant = 0;
    for (const ir::DeviceFunction& stage : stages) {
        codegen::Names parameters;
        for (const ir::NamedValues& parameter : stage.parameters) {
            parameters = (codegen::is_per_neuron(parameter) ? own : shared).take(1, parameters);
        }
        caller.call(stage, parameters, state.take(stage.state.size()), further.take(stage.further_inputs, {"value"}),
                    "value =", constant);
    }
    return caller.function(
        "real NAME(respond)(global const scalar* constants, const scalar* shared, const real* own, real* state,\n"
        "        real value, const real* further, scalar dt)",
        "", "value");
}

struct Ensembles : LoweringOf<ir::Neurons> {
    using LoweringOf::LoweringOf;

    std::map<OperatorId, NeuronsTiling> tilings;

    /// The widest encoders become a product of their own.
    void legalize(OperatorId id) override {
        ir::Neurons& neurons = op(id);
        if (!neurons.vector.terms.empty() && neurons.vector.size <= max_fused_dimensions) return;
        ir::MatrixProduct encode{std::exchange(neurons.encoders, {}), std::exchange(neurons.vector, {})};
        if (encode.input.terms.empty()) return;
        encode.output = graph.add_signal(neurons.count);
        neurons.current.size = neurons.count;
        neurons.current.terms.push_back(graph.whole(encode.output).terms[0]);
        work.added.push_back({std::move(encode), graph.operators[id].member});
    }

    Price price(OperatorId id) const override {
        const ir::Neurons& neurons = op(id);
        const NeuronsClass needs = needs_of(neurons);
        const double weights = needs.dimensions + needs.outputs;
        return {.cost = needs.tile_cost() + needs.pack_cost() * real(machine.whole_packs(neurons.count)),
                .flops = neurons.count * (2 * weights + (neurons.states.empty() ? 10 : 30)),
                .array_bytes = machine.bytes(neurons.count * (1 + weights + 2 * real(neurons.states.size()))),
                .serial_share = 1};
    }

    void tile(OperatorIds ids, PartialSums& sums) override {
        tilings = tile_neurons(work, ids);
        for (const auto& [id, tiling] : tilings) {
            ir::Neurons& neurons = op(id);
            if (neurons.readouts.empty()) continue;
            neurons.decoded = sums.add_parts(divide_up(neurons.count, tiling.neurons), neurons.readout_rows());
            std::uint32_t first = 0;
            for (auto& [weights, output] : neurons.readouts) {
                sums.define({std::exchange(output, {}), neurons.decoded, first}, id);
                first += weights.rows();
            }
        }
    }

    Form form(OperatorId id) const override {
        const ir::Neurons& neurons = op(id);
        const auto& [size, packs, streams, kind] = tilings.at(id);
        Form form{.templates = {"kernels/operators/neurons.cl"},
                  .registers = streams ? 0 : packs * packs_held(neurons, kind) * machine.real_bytes / 4,
                  .calls = [stages = neurons.stages] { return respond_function(stages); }};
        std::size_t parameters = 0, own_parameters = 0;
        for (const ir::DeviceFunction& stage : neurons.stages) {
            parameters += stage.parameters.size();
            own_parameters += std::ranges::count_if(stage.parameters, codegen::is_per_neuron);
            form.name += (form.name.empty() ? "" : " + ") + stage.label;
            codegen::will_call(form, stage);
        }
        form.name = fmt::format("neurons ({}, {} in, {} out)", form.name, kind.dimensions, kind.outputs);
        // Further terms of a dimension are read from the table in every step.
        const bool holds_entries = kind.dimensions > 0 && kind.dimensions <= tuning.lanes;
        form.switches = {{"DIMENSIONS", kind.dimensions},
                         {"OUTPUTS", kind.outputs},
                         {"PACKS", packs},
                         {"STREAMS", streams},
                         {"ENTRIES", holds_entries ? tuning.held_entries / (work.is_staged(id) ? 2 : 1) : 0},
                         {"HAS_GAINED", kind.gained},
                         {"HAS_CURRENT", kind.current},
                         {"TAPS_ACTIVITY", kind.taps_activity},
                         {"TAPS_INSIDES", kind.taps_insides},
                         {"STATES", neurons.states.size()},
                         {"SHARED_PARAMETERS", parameters - own_parameters},
                         {"OWN_PARAMETERS", own_parameters},
                         {"FURTHER_INPUTS", neurons.further.size()},
                         {"CHECKS_STATE", std::ranges::any_of(neurons.stages, &ir::DeviceFunction::can_diverge)}};
        return form;
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) emit_one(out, id, op(id), tilings.at(id));
    }

    std::uint32_t add_state(Emitter& out, const Packs& packs, const std::vector<Column>& columns) const {
        std::vector<std::byte> image(columns.size() * packs.padded * machine.real_bytes);
        packs.lay_out({image.data(), machine.precision, work.contents, false}, columns);
        return out.state.add(image, machine.width);
    }

    void emit_one(Emitter& out, OperatorId id, const ir::Neurons& neurons, const NeuronsTiling& tiling) const {
        const auto columns = std::make_shared<const Columns>(neurons, tiling.kind);
        for (const ir::DeviceFunction& stage : neurons.stages) {
            out.details.small_argument_bound = std::max(out.details.small_argument_bound, stage.small_argument_bound);
        }
        const Slicer gained(neurons.gained);
        const Slicer current(neurons.current);
        const std::vector<Slicer> further(neurons.further.begin(), neurons.further.end());

        rows::NeuronsRow row{.fault = out.fault(id),
                             .parameters = out.constants.add_reals(columns->shared),
                             .dimensions = neurons.vector.size,
                             .vector = out.gather_singly(neurons.vector),
                             .output_count = neurons.readout_rows()};
        for (std::uint32_t first = 0, tile = 0; first < neurons.count; first += tiling.neurons, ++tile) {
            row.count = std::min(tiling.neurons, neurons.count - first);
            const Packs packs{machine.width, first, row.count, round_up(row.count, tiling.packs * machine.width)};
            row.weights = out.add_fixed(columns->fixed.size() * packs.padded, [=](const plan::Transfer& transfer) {
                packs.lay_out(transfer, columns->fixed);
            });
            row.state = add_state(out, packs, columns->state);
            out.keep_state({id, first, row.count, row.state, static_cast<std::uint32_t>(columns->state.size())});
            row.gained = out.gather(gained.slice(first, row.count));
            row.current = out.gather(current.slice(first, row.count));
            row.outputs = out.layout.ref(neurons.decoded, tile * row.output_count);
            row.activity = out.layout.ref(neurons.activity, first);
            row.total_current = out.layout.ref(neurons.total_current, first);

            std::vector<std::uint32_t> extras;
            for (const ir::SignalId state : neurons.states) extras.push_back(out.layout.ref(state, first));
            for (const Slicer& input : further) {
                const rows::Gather gather = out.gather(input.slice(first, row.count));
                extras.insert(extras.end(), {gather.entries, gather.runs, gather.depth});
            }
            row.extras = out.tables.add(extras);
            out.add_task(row, tiling.kind.tile_cost() + tiling.kind.pack_cost() * machine.packs(packs.padded));
            out.tasks.back().can_be_held = !tiling.streams;
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::Neurons, Ensembles)

}  // namespace nefsim::lower
