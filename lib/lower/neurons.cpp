#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/calls.hpp"
#include "lower/shared/neuron_tasks.hpp"
#include "lower/shared/spiking.hpp"

namespace nefsim::lower {
namespace {

constexpr std::uint32_t max_fused_dimensions = 64;

plan::Calls respond_function(const std::vector<ir::DeviceFunction>& stages) {
    using namespace codegen::instructions;
    codegen::Caller caller(false);
    codegen::Elements shared{"(real)shared[{}]", FIRST_CONSTANT}, own{"own[{}]", OWN_REGISTERS};
    codegen::Elements state{"state[{}]", STATE_REGISTERS}, further{"further[{}]", INPUT_REGISTERS};
    std::size_t constant = 0;
    for (const ir::DeviceFunction& stage : stages)
        constant += stage.parameters.size() - std::ranges::count_if(stage.parameters, codegen::is_per_neuron);
    for (const ir::DeviceFunction& stage : stages) {
        codegen::Names parameters;
        for (const ir::NamedValues& parameter : stage.parameters) {
            parameters = (codegen::is_per_neuron(parameter) ? own : shared).take(1, parameters);
        }
        caller.call(stage, parameters, state.take(stage.state.size()), further.take(stage.further_inputs), constant);
    }
    return caller.finish(
        "real NAME(respond)(const Context* c, global const scalar* constants, const scalar* shared, const real* own,\n"
        "        real* state, real value, const real* further)");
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
                .serial_share = 1,
                .fills_gaps = true};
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
        const auto& [size, packs, streams, kind, is_bundled] = tilings.at(id);
        Form form{.templates = {"kernels/operators/neuron_packs.cl",
                                is_bundled ? "kernels/operators/neuron_bundles.cl" : "kernels/operators/neurons.cl"},
                  .registers = streams ? 0 : packs * packs_held(neurons, kind) * machine.real_bytes / 4,
                  .sums = is_bundled ? 0 : kind.outputs,
                  .calls = [stages = neurons.stages] { return respond_function(stages); }};
        std::size_t parameters = 0, own_parameters = 0;
        for (const ir::DeviceFunction& stage : neurons.stages) {
            parameters += stage.parameters.size();
            own_parameters += std::ranges::count_if(stage.parameters, codegen::is_per_neuron);
            form.name += (form.name.empty() ? "" : " + ") + stage.label;
            codegen::will_call(form, stage);
        }
        form.name = fmt::format("{}neurons ({}, {} in, {} out)", is_bundled ? "bundled " : "", form.name,
                                kind.dimensions, kind.outputs);
        // Further terms of a dimension are read from the table in every step.
        const bool gathers_alone = kind.dimensions > 1 && machine.exchanges_at_barriers() && !work.is_staged(id);
        const bool holds_entries =
            kind.dimensions > 0 && kind.dimensions <= tuning.lanes && !is_bundled && !gathers_alone;
        form.switches = {{"DIMENSIONS", kind.dimensions},
                         {"OUTPUTS", kind.outputs},
                         {"PACKS", packs},
                         {"STREAMS", streams},
                         {"GATHERS_ALONE", gathers_alone},
                         {"BUNDLED", is_bundled},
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
        if (!is_among_synapses(neurons)) return form;
        std::uint64_t inlets = 0;
        for (std::size_t i = 0; i < neurons.inlets.size(); ++i) inlets |= std::uint64_t{neurons.inlets[i].size} << i;
        form.switches.insert(form.switches.end(),
                             {{"INLETS", inlets}, {"FINDS_BITS", neurons.spike_bits != ir::no_signal}});
        add_spiking_libraries(form);
        if (adds_atomically(machine) || neurons.further.size() > 12) return form;
        std::uint64_t runs = 0;
        const auto add = [&](const ir::Input& input) {
            runs = runs << 4 | std::min<std::size_t>(input.terms.size(), 4);
        };
        std::for_each(neurons.further.rbegin(), neurons.further.rend(), add);
        add(neurons.current);
        add(neurons.gained);
        form.switches.emplace_back("RUNS", runs);
        return form;
    }

    void emit(Emitter& out, OperatorIds ids) override {
        std::map<Digest, std::size_t> numbers;
        std::vector<std::vector<OperatorId>> bundles;
        for (const OperatorId id : ids) {
            for (const ir::DeviceFunction& stage : op(id).stages) {
                out.details.small_argument_bound =
                    std::max(out.details.small_argument_bound, stage.small_argument_bound);
            }
            if (!tilings.at(id).is_bundled) {
                emit_ensemble(out, id, tilings.at(id));
                continue;
            }
            const auto [open, is_new] = numbers.try_emplace(bundle_digest(op(id)));
            if (is_new || bundles[open->second].size() == machine.width) {
                open->second = bundles.size();
                bundles.emplace_back();
            }
            bundles[open->second].push_back(id);
        }
        for (const std::vector<OperatorId>& bundle : bundles) emit_bundle(out, bundle, tilings.at(bundle[0]));
    }
};

}  // namespace

NEFSIM_LOWER(ir::Neurons, Ensembles)

}  // namespace nefsim::lower
