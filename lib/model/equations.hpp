// Neuron types and learning rules that a model defines under "types".
#pragma once
#include "model/scope.hpp"

namespace nefsim::model {

/// Checks the keys and the syntax of a definition. The names in its equations depend on where it is used.
void check_definition(const Item& definition, Scope& scope);

/// The object for one `use` of a type, such as {"type": "QIF", "tau": 0.01}.
ObjectPtr read_equations(const Item& definition, const Item& use, Scope& scope);

}  // namespace nefsim::model
