// What the reader and the builder need to know of a neuron type. Only `is_direct` takes Direct. All is thread-safe.
// Errors are located at the neuron object and name the ensemble's field first, as in "max_rates asks for ...", so that
// the caller can put the ensemble's path in front. The reader has checked that vectors have a value for each neuron.
#pragma once
#include <span>

#include "ir/device_function.hpp"
#include "types/value.hpp"

namespace nefsim::types {

bool is_direct(const Object& neuron);

/// If above 0, every activity is a whole multiple of it: amplitude / dt. It is 0 for rate neurons, and for equations
/// that are not known to spike.
double spike_height(const Object& neuron, double dt);

/// The inputs beside J that connections can reach. Only equations have any.
std::vector<std::string> further_input_names(const Object& neuron);

/// The states of all stages, in order.
std::vector<std::string> state_names(const Object& neuron);

/// One link of a neuron's chain. A spiking wrapper follows its base type, and keeps the base's rate as `rate_out`.
struct NeuronStage {
    ir::DeviceFunction function;
    bool needs_uniform = false;  // its one further input is a fresh sample from [0, 1) for each neuron and step
    bool needs_time = false;     // its last further input is t
};

/// The chain of an ensemble's neuron type, with the initial states drawn. `seed` is the ensemble's own.
std::vector<NeuronStage> start_neurons(const Object& neuron, std::size_t n_neurons, std::uint32_t seed, double dt);

/// Replaces each current by its steady rate. `currents` has a row for each point and a column for each neuron.
void currents_to_rates(const Object& neuron, std::span<double> currents, std::size_t n_neurons);

struct GainBias {
    std::vector<double> gain;
    std::vector<double> bias;
};

struct Tuning {
    std::vector<double> max_rates;
    std::vector<double> intercepts;
};

/// Throws Error if no positive, finite gain gives this tuning.
GainBias gain_bias(const Object& neuron, std::span<const double> max_rates, std::span<const double> intercepts);

/// The converse. It may have to measure the rate curve, so call it only if the result is wanted.
Tuning tuning(const Object& neuron, std::span<const double> gain, std::span<const double> bias);

}  // namespace nefsim::types
