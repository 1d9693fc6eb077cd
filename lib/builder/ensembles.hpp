#pragma once
#include "builder/assembly.hpp"

namespace nefsim::builder {

/// Sizes the inputs of every ensemble.
void start_ensembles(Assembly& assembly);

// An ensemble computes only those of these signals that are asked for.

/// The activity, or the value of a Direct ensemble.
ir::SignalId ensemble_output(Assembly& assembly, std::size_t ensemble);
/// The summed vector input, x.
ir::SignalId ensemble_input(Assembly& assembly, std::size_t ensemble);
/// "output", "input" or the name of a state.
ir::SignalId neuron_attribute(Assembly& assembly, std::size_t ensemble, const std::string& attribute);

/// Adds the ensembles' operators, once their inputs are complete and their outputs asked for.
void finish_ensembles(Assembly& assembly);

}  // namespace nefsim::builder
