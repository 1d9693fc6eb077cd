// What a registry entry says about a neuron type. Only this folder includes it.
#pragma once
#include "types/catalog.hpp"
#include "types/neurons.hpp"

namespace nefsim::types {

/// How a state starts: a number or a distribution. None is for a state that is written before it is read.
struct StateStart {
    std::string name;
    Value start;
};

/// The way back from rates to currents, for a rate curve that has a formula for it. It ignores `amplitude`.
struct InverseFormula {
    /// Replaces each rate by the current that gives it. Throws Error about max_rates if there is none.
    void (*currents)(const Object& neuron, std::span<double> rates) = nullptr;
    double threshold = 0;        // the current at a neuron's intercept
    bool bias_from_top = false;  // whether Nengo rounds the bias as the current at the radius less the gain
};

struct NeuronModel {
    /// In kernels/neurons, each after those that it uses. The last, say two_words.cl, defines `TwoWordsParams` with the
    /// fields of kind `number`, `TwoWordsState` with the states, both in order, and `two_words_step`. Without states
    /// the function takes no dt and is `two_words_rate`, with that ending only once.
    Required<std::vector<std::string>> files;
    std::vector<StateStart> state;

    bool spikes = false;            // every output is a whole multiple of amplitude / dt
    bool needs_uniform = false;     // the function also takes a fresh sample from [0, 1)
    bool state_is_bounded = false;  // for any finite current, so that a run need not check it
    /// Needed if the function calls `expm1_small` or `log1p_small`.
    double (*small_argument_bound)(const Object& neuron, const std::vector<ir::NamedValues>& state,
                                   double dt) = nullptr;

    /// As `currents_to_rates`. types/rate_curves.hpp makes one from a function of kernels/neurons.
    Behaviour<void(const Object& neuron, std::span<double> currents, std::size_t n_neurons)> rates;
    InverseFormula inverse;  // without one, the rate curve is inverted numerically
};

/// 1 for a type without that field.
double amplitude_of(const Object& neuron);

/// The innermost base type of a wrapper, or else the type itself.
const Object& rate_source(const Object& neuron);

/// An error about the ensemble's `field`, with which its message begins.
Error bad_tuning(const Object& neuron, const std::string& field, const std::string& message);

/// The registry's check of every neuron type.
Verdict check_neuron(const Object& neuron);

}  // namespace nefsim::types
