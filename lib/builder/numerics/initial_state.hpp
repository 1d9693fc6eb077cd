#pragma once
#include <cstdint>

#include "types/neurons.hpp"

namespace nefsim::numerics {

/// The chain of an ensemble's neuron type, with the initial states drawn. Pass the ensemble's own seed.
std::vector<types::NeuronStage> start_neurons(const types::Object& neuron, std::size_t n_neurons,
                                              std::uint32_t ensemble_seed, double dt);

}  // namespace nefsim::numerics
