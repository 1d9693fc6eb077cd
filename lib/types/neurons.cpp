#include "types/neurons.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "support/suggest.hpp"
#include "types/built_in.hpp"
#include "types/distributions.hpp"
#include "types/equations.hpp"
#include "types/rate_curves.hpp"

namespace nefsim::types {
namespace {

const Object* base_of(const Object& neuron) {
    return neuron.has_field("base_type") ? neuron.object("base_type").get() : nullptr;
}

/// The states of the type's own stage, not those of its base type.
std::vector<StateStart> default_starts(const Object& neuron) {
    if (is_direct(neuron)) return {};
    if (!neuron.equations) return neuron.type->neuron->state;
    std::vector<StateStart> starts;
    for (const auto& [name, values] : neuron.equations->state) starts.push_back({name, values});
    return starts;
}

ArrayPtr draw_state(const std::string& name, const Object& distribution, std::size_t n_neurons,
                    numerics::RandomStream& stream) {
    try {
        return share(sample(distribution, n_neurons, stream));
    } catch (const Error& error) {
        Problem problem = error.problems().front();
        problem.message.insert(0, "neuron_type.initial_state." + name + ": ");
        throw Error(error.code(), {problem});
    }
}

std::vector<ir::NamedValues> initial_state(const Object& neuron, std::size_t n_neurons, std::uint32_t ensemble_seed) {
    numerics::RandomStream stream(ensemble_seed + 1);
    // Nengo spends a draw for each neuron on a default that is a number, and on a Choice of one. Here they stay one
    // number, and the draws are only made if a later state needs the stream past them.
    std::size_t owed_draws = 0;
    std::vector<ir::NamedValues> state;
    const Value& given = neuron["initial_state"];
    for (const auto& [name, fallback] : default_starts(neuron)) {
        const bool is_given = given.is_map() && given.map().contains(name);
        Value start = is_given ? given.map().at(name) : fallback;
        if (start.is_none()) {
            start = 0;
        } else if (start.is_array()) {
            if (!is_given) owed_draws += n_neurons;
        } else if (const auto number = only_option(*start.object())) {
            start = *number;
            owed_draws += n_neurons;
        } else {
            for (; owed_draws > 0; --owed_draws) stream.uniform();
            start = draw_state(name, *start.object(), n_neurons, stream);
        }
        state.push_back({name, start.array()});
    }
    return state;
}

ir::DeviceFunction device_function(const NeuronModel& model, std::vector<ir::NamedValues> parameters) {
    const std::string stem = model.files.back().substr(0, model.files.back().rfind('.'));
    const bool steps = !model.state.empty();
    const std::string label = steps || stem.ends_with("_rate") ? stem : stem + "_rate";
    ir::DeviceFunction function{.name = steps ? stem + "_step" : label,
                                .parameters_type = struct_prefix(stem) + "Params",
                                .state_type = steps ? struct_prefix(stem) + "State" : "",
                                .parameters = std::move(parameters),
                                .further_inputs = model.needs_uniform ? 1U : 0U,
                                .takes_dt = steps,
                                .label = label,
                                .can_diverge = steps && !model.state_is_bounded};
    for (const std::string& file : model.files) function.files.push_back("kernels/neurons/" + file);
    return function;
}

NeuronStage built_in_stage(const Object& neuron, std::vector<ir::NamedValues> state, double dt) {
    const NeuronModel& model = *neuron.type->neuron;
    ir::DeviceFunction function = device_function(model, numbers_of(neuron));
    if (model.small_argument_bound) function.small_argument_bound = model.small_argument_bound(neuron, state, dt);
    function.state = std::move(state);
    return {std::move(function), model.needs_uniform};
}

NeuronStage equation_stage(const Equations& equations, std::vector<ir::NamedValues> state) {
    return {{.parameters = equations.parameters,
             .state = std::move(state),
             .further_inputs = equations.inputs.size() + (equations.takes_time ? 1 : 0),
             .equations = equations.step},
            false,
            equations.takes_time};
}

Verdict check_base(const Object& wrapper, const Object& base) {
    if (is_direct(base)) return Complaint{"base_type", "must have a rate curve, but is Direct"};
    const std::vector<std::string> taken = state_names(base);
    for (const StateStart& state : default_starts(wrapper)) {
        if (std::ranges::find(taken, state.name) == taken.end()) continue;
        return Complaint{"base_type", fmt::format("is {}, whose state '{}' {} needs for itself\nuse a type that gives "
                                                  "rates, such as LIFRate",
                                                  base.name(), state.name, wrapper.name())};
    }
    return {};
}

Verdict check_initial_state(const Object& neuron) {
    std::vector<std::string> known;
    for (const StateStart& state : default_starts(neuron)) {
        if (!state.start.is_none()) known.push_back(state.name);
    }
    for (const auto& [name, start] : neuron["initial_state"].map()) {
        if (std::ranges::find(known, name) != known.end()) continue;
        const std::string others = known.empty() ? "it has none" : fmt::format("it has {}", fmt::join(known, ", "));
        return Complaint{"initial_state", fmt::format("names '{}', which is no state of {}\n{}{}", name, neuron.name(),
                                                      others, did_you_mean(name, known))};
    }
    return {};
}

}  // namespace

std::vector<ir::DeviceFunction> built_in_neuron_functions() {
    std::vector<ir::DeviceFunction> all;
    for (const Type* type : all_types()) {
        if (!type->neuron) continue;
        all.push_back(device_function(*type->neuron, number_fields(type->fields)));
        for (const StateStart& state : type->neuron->state) all.back().state.push_back({state.name, nullptr});
    }
    return all;
}

bool is_direct(const Object& neuron) { return !neuron.equations && !neuron.type->neuron; }

double amplitude_of(const Object& neuron) { return neuron.has_field("amplitude") ? neuron.number("amplitude") : 1; }

double spike_height(const Object& neuron, double dt) {
    if (neuron.equations) return neuron.equations->spikes ? 1 / dt : 0;
    if (!neuron.type->neuron || !neuron.type->neuron->spikes) return 0;
    return amplitude_of(neuron) / dt;
}

std::vector<std::string> further_input_names(const Object& neuron) {
    const Object& source = rate_source(neuron);
    return source.equations ? source.equations->inputs : std::vector<std::string>{};
}

std::vector<std::string> state_names(const Object& neuron) {
    const Object* base = base_of(neuron);
    std::vector<std::string> names = base ? state_names(*base) : std::vector<std::string>{};
    for (StateStart& state : default_starts(neuron)) names.push_back(std::move(state.name));
    return names;
}

std::vector<NeuronStage> start_neurons(const Object& neuron, std::size_t n_neurons, std::uint32_t seed, double dt) {
    const Object* base = base_of(neuron);
    std::vector<NeuronStage> stages = base ? start_neurons(*base, n_neurons, seed, dt) : std::vector<NeuronStage>{};
    std::vector<ir::NamedValues> state = initial_state(neuron, n_neurons, seed);
    stages.push_back(neuron.equations ? equation_stage(*neuron.equations, std::move(state))
                                      : built_in_stage(neuron, std::move(state), dt));
    return stages;
}

void currents_to_rates(const Object& neuron, std::span<double> currents, std::size_t n_neurons) {
    if (!neuron.equations) return neuron.type->neuron->rates(neuron, currents, n_neurons);
    equation_rates(*neuron.equations, currents, 0, n_neurons);
}

const Object& rate_source(const Object& neuron) {
    const Object* base = base_of(neuron);
    return base ? rate_source(*base) : neuron;
}

Verdict check_neuron(const Object& neuron) {
    if (const Object* base = base_of(neuron)) {
        if (Verdict complaint = check_base(neuron, *base)) return complaint;
    }
    return neuron.is_set("initial_state") ? check_initial_state(neuron) : Verdict{};
}

}  // namespace nefsim::types
