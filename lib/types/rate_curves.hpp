// Steady rates for many currents at once, from the same equations that the device runs.
#pragma once
#include <algorithm>
#include <array>
#include <bit>

#include "support/vector_math.hpp"
#include "types/equations.hpp"
#include "types/neuron_model.hpp"

namespace nefsim::types {

/// A measured rate is the mean output over this many steps, after one more that is left out.
inline constexpr int measuring_steps = 1000;

/// Neurons are measured this many at a time, so that their state stays in the nearest cache.
inline constexpr std::size_t block_size = 256;
using Block = std::array<double, block_size>;

inline std::span<double> block_at(std::span<double> currents, std::size_t offset) {
    return currents.subspan(offset, std::min(block_size, currents.size() - offset));
}

/// currents[i] goes to neuron `first_neuron + i % n_neurons`.
void equation_rates(const Equations& equations, std::span<double> currents, std::size_t first_neuron,
                    std::size_t n_neurons);

namespace curve {

/// The members of a struct of kernels/neurons.
template <class Struct>
using Members = std::array<double, sizeof(Struct) / sizeof(double)>;

template <class Parameters>
Parameters parameters_of(const Object& neuron, const std::vector<ir::NamedValues>& fields) {
    Members<Parameters> values;
    if (fields.size() != values.size()) throw std::logic_error(neuron.name() + " does not fit its struct");
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = neuron.number(fields[i].name);
    return std::bit_cast<Parameters>(values);
}

// These name the structs of a function.
template <class Parameters, class... Rest>
Parameters parameters_type(double (*)(Parameters, Rest...));
template <class Parameters, class State, class... Rest>
State state_type(double (*)(Parameters, State*, Rest...));

template <auto rate, class Parameters>
NEFSIM_VECTORIZED void apply(Parameters parameters, std::span<double> currents) {
    double* values = currents.data();
    const std::size_t count = currents.size();
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) values[i] = rate(parameters, values[i]);
}

// A function of its own, so that the state is not turned into an array with an entry for each vector lane.
template <auto step, class State, class Parameters, std::size_t... k>
double step_one(Parameters parameters, Block* states, std::size_t i, double current, std::index_sequence<k...>) {
    State state{states[k][i]...};
    const double output = step(parameters, &state, current, measuring_dt);
    const auto next = std::bit_cast<Members<State>>(state);
    ((states[k][i] = next[k]), ...);
    return output;
}

template <auto step, class State, class Parameters>
NEFSIM_VECTORIZED void measure(Parameters parameters, Members<State> start, std::span<double> currents) {
    constexpr std::size_t n_states = std::tuple_size_v<Members<State>>;
    std::array<Block, n_states> states;
    for (std::size_t k = 0; k < n_states; ++k) states[k].fill(start[k]);
    Block total{};
    const std::size_t count = currents.size();
    for (int taken = 0; taken <= measuring_steps; ++taken) {
#pragma omp simd
        for (std::size_t i = 0; i < count; ++i) {
            total[i] +=
                step_one<step, State>(parameters, states.data(), i, currents[i], std::make_index_sequence<n_states>{});
        }
        if (taken == 0) total.fill(0);
    }
    for (std::size_t i = 0; i < count; ++i) currents[i] = total[i] / measuring_steps;
}

}  // namespace curve

/// The curve that the function `rate` gives. `fields` are those of its struct.
template <auto rate>
auto rates_by_formula(const std::vector<Field>& fields) {
    return
        [names = number_fields(fields)](const Object& neuron, std::span<double> currents, std::size_t /*n_neurons*/) {
            curve::apply<rate>(curve::parameters_of<decltype(curve::parameters_type(rate))>(neuron, names), currents);
        };
}

/// The curve that running the type's own function `step` gives. States whose default is random start at 0.
template <auto step>
void rates_by_running(const Object& neuron, std::span<double> currents, std::size_t /*n_neurons*/) {
    using State = decltype(curve::state_type(step));
    const auto parameters =
        curve::parameters_of<decltype(curve::parameters_type(step))>(neuron, number_fields(neuron.type->fields));
    curve::Members<State> start{};
    for (std::size_t k = 0; k < start.size(); ++k) {
        if (const Value& value = neuron.type->neuron->state.at(k).start; value.is_number()) start[k] = value.number();
    }
#pragma omp parallel for if (currents.size() > 16 * block_size)
    for (std::size_t offset = 0; offset < currents.size(); offset += block_size) {
        curve::measure<step, State>(parameters, start, block_at(currents, offset));
    }
}

}  // namespace nefsim::types
