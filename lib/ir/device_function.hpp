#pragma once
#include <memory>
#include <string>
#include <vector>

#include "support/array.hpp"

namespace nefsim::expr {
class Program;
}

namespace nefsim::ir {

/// A field of a device function's struct, with one number for all or one for each neuron.
struct NamedValues {
    std::string name;
    ArrayPtr values;
};

/// The equations of a neuron model or a learning rule, as the device calls them:
///
///     real NAME(PARAMETERS_TYPE p, STATE_TYPE* s, real input, real further..., real dt)    a neuron model
///     real NAME(PARAMETERS_TYPE p, real weight, real operands..., real dt)                 a learning rule
///
/// `p` and `s` are left out where `parameters` or `state` is empty, and `dt` unless `takes_dt`.
struct DeviceFunction {
    std::vector<std::string> files;  // "kernels/neurons/lif.cl", each after those that it uses
    std::string name;
    std::string parameters_type;
    std::string state_type;
    std::vector<NamedValues> parameters;  // in the order of the struct
    std::vector<NamedValues> state;       // in the order of the struct, with the initial values
    std::size_t further_inputs = 0;
    bool takes_dt = true;

    // For neuron models. The defaults are those of a type that the model defines.
    std::string label = "equations";  // what a profile calls it
    bool can_diverge = true;          // whether finite currents can lead to a state that is not finite

    /// No argument of `expm1_small` or `log1p_small` whose result is used exceeds this in magnitude.
    double small_argument_bound = 0;

    /// Set instead of `files` and the names for a type that the model defines. Its variables are scalars, in the order
    /// of the call: parameters, state, then the `real` arguments but `dt`. Its results are the returned value and then
    /// the new state.
    std::shared_ptr<const expr::Program> equations;
};

}  // namespace nefsim::ir
