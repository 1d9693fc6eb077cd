// What a registry entry says about a neuron type, and the host's side of its equations. Only this folder includes it.
#pragma once
#include "types/catalog.hpp"
#include "types/neurons.hpp"

namespace nefsim::types {

/// Replaces each current by its steady rate.
using RateCurve = void (*)(const Object& neuron, std::span<double> currents);

/// Both directions between tuning and gain and bias, for types that have formulas.
struct TuningFormulas {
    GainBias (*forward)(const Object& neuron, std::span<const double> max_rates, std::span<const double> intercepts);
    Tuning (*converse)(const Object& neuron, std::span<const double> gain, std::span<const double> bias);
};

/// How a state starts: a number, a vector or a distribution.
struct StateStart {
    std::string name;
    Value start;
};

struct NeuronModel {
    /// The names in kernels/neurons. The struct `PREFIX`Params holds the type's fields of kind `number` and
    /// `PREFIX`State the state, both in order. The function takes dt if there is state.
    std::vector<std::string> files;
    std::string function;
    std::string struct_prefix;
    std::vector<StateStart> state;  // None for a state that is written before it is read

    bool spikes = false;
    bool needs_uniform = false;
    bool state_is_bounded = false;  // for any finite current, so that a run need not check it
    double (*small_argument_bound)(const Object& neuron, const std::vector<NamedValues>& state, double dt) = nullptr;

    RateCurve rates = nullptr;               // null for a wrapper, which has its base type's
    const TuningFormulas* tuning = nullptr;  // if null, the rate curve is inverted numerically
};

/// A measured rate is the mean output over this many steps, after one more that is left out.
inline constexpr int measuring_steps = 1000;

void rectified_linear_rates(const Object& neuron, std::span<double> currents);
void sigmoid_rates(const Object& neuron, std::span<double> currents);
void tanh_rates(const Object& neuron, std::span<double> currents);
void lif_rates(const Object& neuron, std::span<double> currents);
void izhikevich_rates(const Object& neuron, std::span<double> currents);

/// currents[i] goes to neuron `first_neuron + i % n_neurons`.
void equation_rates(const Equations& equations, std::span<double> currents, std::size_t first_neuron,
                    std::size_t n_neurons);

extern const TuningFormulas rectified_linear_tuning, sigmoid_tuning, tanh_tuning, lif_tuning;

/// The innermost base type of a wrapper, or else the type itself.
const Object& rate_source(const Object& neuron);

/// Throws Error unless every parameter and default state is one number or has one for each neuron.
void check_per_neuron_values(const Object& neuron, std::size_t n_neurons);

/// The registry's check of every neuron type.
Verdict check_neuron(const Object& neuron);

}  // namespace nefsim::types
