// Neuron types and learning rules that a model defines by equations.
#pragma once
#include "ir/device_function.hpp"
#include "types/rules.hpp"

namespace nefsim::types {

/// One use of such a type, with the parameters in force there. Every variable of its programs is a scalar, and `dt` is
/// a constant in them.
struct Equations {
    std::string name;
    std::vector<ir::NamedValues> parameters;  // numbers; a neuron's may also be vectors, one value a neuron

    /// Neuron: (parameters..., state..., J, inputs...) -> (output, new state...).
    /// Rule: (parameters..., w, operands...) -> delta.
    std::shared_ptr<const expr::Program> step;

    // For neurons.
    std::vector<ir::NamedValues> state;  // in alphabetical order, with the default start
    std::vector<std::string> inputs;
    bool takes_time = false;                              // t follows the inputs
    bool spikes = false;                                  // the output is 0 or 1 / dt
    std::shared_ptr<const expr::Program> rate;            // (parameters..., J) -> rate; may be null
    std::shared_ptr<const expr::Program> measuring_step;  // `step` with dt = measuring_dt; needed if `rate` is null

    // For rules. List `post` only if it is used, and `error` only if there is an input.
    std::vector<RuleOperand> operands;
    RuleInput size_in = RuleInput::none;

    /// For rules with events, which have `state` too: as in `ir::EventSynapses`.
    struct Events {
        std::shared_ptr<const expr::Program> on_pre, on_post;
    };
    Events learning, frozen;  // the second leaves w as it is
    bool only_sends = false;
    std::vector<std::pair<std::string, Value>> synapse_parameters;  // those that differ between synapses
};

/// The time step at which rate curves are measured, whatever the model's is.
inline constexpr double measuring_dt = 0.001;

/// Pass these to `try_make_object` with the equations. The only field of the first is `initial_state`; the second has
/// none. They are not among `all_types`.
const Type& neuron_from_equations();
const Type& rule_from_equations();
/// Likewise. The first has `initial_state`, and the second is what `is_by_position` looks for.
const Type& event_rule_from_equations();
const Type& expression_of_position();

}  // namespace nefsim::types
