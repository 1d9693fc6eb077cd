// What spikes, and how a neuron from equations is known to.
#pragma once
#include "model/fields.hpp"
#include "model/programs.hpp"
#include "types/equations.hpp"

namespace nefsim::model {

/// Of the neurons or the node at this end, or 0 if what they put out is not known to be spikes.
double spike_height(const End& end, const Description& description);

/// The same for what a connection's transform is given.
double spike_height(const Connection& connection, const Description& description);

/// A neuron's `step`, `spike`, `reset` and `refractory` as one step with an output.
struct DeclaredSpikes {
    ProgramText step;
    std::string refractory;  // the name under which it reads that time; empty if the type has none
    std::string rest_steps;  // a further state, likewise: for how many more steps it rests
};

/// `names` are those of the type's states, inputs and parameters.
DeclaredSpikes declare_spikes(Fields& definition, const std::vector<Item>& state, std::set<std::string> names);

/// The refractory time of a use of such a type, as a whole number of steps in seconds.
ArrayPtr read_refractory(const Item& item, Scope& scope);

/// Whether the `output` of a neuron is 1 / dt under some condition, and otherwise 0.
bool is_condition_over_dt(const types::Equations& equations, double dt);

}  // namespace nefsim::model
