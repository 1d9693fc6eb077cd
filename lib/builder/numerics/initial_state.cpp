#include "builder/numerics/initial_state.hpp"

#include "builder/numerics/distributions.hpp"

namespace nefsim::numerics {
namespace {

bool is_single_choice(const types::Value& start) {
    return start.is_object() && start.object()->is("Choice") && start.object()->array("options")->size() == 1;
}

std::vector<ArrayPtr> draw_states(const std::vector<types::StateStart>& starts, std::size_t n_neurons,
                                  std::uint32_t seed) {
    RandomStream stream(seed);
    // A choice of one number stays one number. Its draws are only made if a later state needs the stream past them.
    std::size_t owed_draws = 0;
    std::vector<ArrayPtr> values;
    for (const auto& [name, start] : starts) {
        if (start.is_array()) {
            values.push_back(start.array());
        } else if (is_single_choice(start)) {
            values.push_back(share(Array::scalar(start.object()->number("options"))));
            owed_draws += n_neurons;
        } else {
            for (; owed_draws > 0; --owed_draws) stream.uniform();
            try {
                values.push_back(share(sample(*start.object(), n_neurons, stream)));
            } catch (const Error& error) {
                Problem problem = error.problems().front();
                problem.message.insert(0, "neuron_type.initial_state." + name + ": ");
                throw Error(error.code(), {problem});
            }
        }
    }
    return values;
}

}  // namespace

std::vector<types::NeuronStage> start_neurons(const types::Object& neuron, std::size_t n_neurons,
                                              std::uint32_t ensemble_seed, double dt) {
    return types::neuron_stages(neuron, n_neurons, dt,
                                [&](const auto& starts) { return draw_states(starts, n_neurons, ensemble_seed + 1); });
}

}  // namespace nefsim::numerics
