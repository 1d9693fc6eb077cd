#include <stdexcept>

#include "builder/members.hpp"
#include "builder/terms.hpp"
#include "expr/program.hpp"

namespace nefsim::builder {
namespace {

bool is_direct(const Assembly& assembly, std::size_t ensemble) { return !assembly.numbers.ensembles[ensemble].gain; }

void add_all(ir::Input& target, const ir::Input& value) {
    add_to_slice(target, model::Slice::whole(target.size), value);
}

void add_noise(Assembly& assembly, std::size_t index, ir::Input& target) {
    const model::Ensemble& ensemble = assembly.description.ensembles[index];
    if (!ensemble.noise) return;
    const ir::SignalId noise =
        assembly.add_process(*ensemble.noise, target.size, ensemble.noise_seed, assembly.ensemble_member(index));
    add_all(target, assembly.graph.whole(noise));
}

void finish_direct(Assembly& assembly, std::size_t index) {
    ir::Input& input = assembly.ensembles[index].vector;
    add_noise(assembly, index, input);
    assembly.graph.add(ir::Sum{std::move(input), ensemble_output(assembly, index)}, assembly.ensemble_member(index));
}

void add_stages(Assembly& assembly, std::size_t index, ir::Neurons& neurons) {
    const model::Ensemble& ensemble = assembly.description.ensembles[index];
    neurons.further = std::move(assembly.ensembles[index].further);  // only a first stage has inputs of its own
    for (const types::NeuronStage& stage : assembly.numbers.ensembles[index].stages) {
        if (stage.needs_uniform) {
            // The ensemble's `noise` may use the plain seed, and the two must not be alike.
            const model::Seed seed = model::derived_seed(ensemble.noise_seed, std::to_string(neurons.stages.size()));
            neurons.further.push_back(assembly.add(ir::Noise{.law = ir::Law::uniform, .values = {0, 1}, .seed = seed},
                                                   ensemble.n_neurons, assembly.ensemble_member(index)));
        }
        if (stage.needs_time) {
            const auto time =
                expr::compile("t * ones(n)", {}, expr::scope_of({{"n", share(Array::scalar(neurons.count))}}));
            neurons.further.push_back(assembly.evaluated(time, {}, assembly.ensemble_member(index)));
        }
        neurons.stages.push_back(stage.function);
    }
}

void finish_neurons(Assembly& assembly, std::size_t index) {
    const model::Ensemble& ensemble = assembly.description.ensembles[index];
    const EnsembleNumbers& numbers = assembly.numbers.ensembles[index];
    EnsembleWiring& wiring = assembly.ensembles[index];
    ir::Neurons neurons{.count = wiring.current.size,
                        .bias = numbers.bias,
                        .gain = numbers.gain,
                        .gained = std::move(wiring.gained),
                        .current = std::move(wiring.current),
                        .activity = wiring.output,
                        .total_current = wiring.total_current,
                        .states = {wiring.states.begin(), wiring.states.end()}};
    const double spike_height = types::spike_height(*ensemble.neuron_type, assembly.graph.dt);
    if (spike_height > 0 && wiring.output != ir::no_signal)
        assembly.graph.set_type(wiring.output, ir::Type::spikes, spike_height);
    if (wiring.learned_encoders == ir::no_operator) {
        neurons.encoders = numbers.encoders;
        neurons.vector = std::move(wiring.vector);
        add_all(neurons.vector, wiring.factored);
    } else {
        const auto* encoding = assembly.graph.operators[wiring.learned_encoders].as<ir::LearnedProduct>();
        add_all(neurons.current, assembly.graph.whole(encoding->output));
    }
    if (assembly.is_changeable("currents/", ensemble.name)) {
        const ir::Parameter more{"currents/" + ensemble.name, share(Array::filled({ensemble.n_neurons}))};
        add_all(neurons.current, assembly.add(more, ensemble.n_neurons, assembly.ensemble_member(index)));
    }
    add_noise(assembly, index, neurons.current);
    add_stages(assembly, index, neurons);
    assembly.graph.add(std::move(neurons), assembly.ensemble_member(index));
}

}  // namespace

void start_ensembles(Assembly& assembly) {
    for (std::size_t i = 0; i < assembly.ensembles.size(); ++i) {
        const model::Ensemble& ensemble = assembly.description.ensembles[i];
        EnsembleWiring& wiring = assembly.ensembles[i];
        wiring.vector.size = wiring.factored.size = static_cast<std::uint32_t>(ensemble.dimensions);
        if (is_direct(assembly, i)) continue;
        wiring.gained.size = wiring.current.size = static_cast<std::uint32_t>(ensemble.n_neurons);
        wiring.further.resize(types::further_input_names(*ensemble.neuron_type).size(), wiring.current);
        for (const types::NeuronStage& stage : assembly.numbers.ensembles[i].stages) {
            wiring.states.insert(wiring.states.end(), stage.function.state.size(), ir::no_signal);
        }
    }
}

ir::SignalId ensemble_output(Assembly& assembly, std::size_t ensemble) {
    const model::Ensemble& described = assembly.description.ensembles[ensemble];
    return assembly.on_demand(assembly.ensembles[ensemble].output,
                              is_direct(assembly, ensemble) ? described.dimensions : described.n_neurons,
                              assembly.ensemble_member(ensemble));
}

ir::SignalId ensemble_input(Assembly& assembly, std::size_t ensemble) {
    EnsembleWiring& wiring = assembly.ensembles[ensemble];
    return assembly.on_demand(wiring.named_vector, wiring.vector.size, assembly.ensemble_member(ensemble));
}

ir::SignalId neuron_attribute(Assembly& assembly, std::size_t ensemble, const std::string& attribute) {
    EnsembleWiring& wiring = assembly.ensembles[ensemble];
    const auto ask_for = [&](ir::SignalId& signal) {
        return assembly.on_demand(signal, wiring.current.size, assembly.ensemble_member(ensemble));
    };
    if (attribute == "output") return ask_for(wiring.output);
    if (attribute == "input") return ask_for(wiring.total_current);
    const std::vector<std::string> names = types::state_names(*assembly.description.ensembles[ensemble].neuron_type);
    for (std::size_t i = names.size(); i-- > 0;) {
        if (names[i] == attribute) return ask_for(wiring.states.at(i));
    }
    throw std::logic_error("the neurons have no attribute " + attribute);
}

void finish_ensembles(Assembly& assembly) {
    for (std::size_t i = 0; i < assembly.ensembles.size(); ++i) {
        EnsembleWiring& wiring = assembly.ensembles[i];
        if (wiring.named_vector != ir::no_signal) {
            assembly.graph.add(ir::Sum{std::move(wiring.vector), wiring.named_vector}, assembly.ensemble_member(i));
            wiring.vector = assembly.graph.whole(wiring.named_vector);
        }
        if (is_direct(assembly, i)) {
            finish_direct(assembly, i);
        } else {
            finish_neurons(assembly, i);
        }
    }
}

}  // namespace nefsim::builder
