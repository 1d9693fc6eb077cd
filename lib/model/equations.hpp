// Neuron types and learning rules that a model defines under "types".
#pragma once
#include "model/keys.hpp"
#include "model/programs.hpp"
#include "model/scope.hpp"
#include "types/equations.hpp"

namespace nefsim::model {

/// Checks the keys and the syntax of a definition. The names in its equations depend on where it is used.
void check_definition(const Item& definition, Scope& scope);

/// The object for one `use` of a type, such as {"type": "QIF", "tau": 0.01}.
ObjectPtr read_equations(const Item& definition, const Item& use, Scope& scope);

// What all kinds of definition share.

/// The keys that a use may have.
Keys keys_of_use(const types::Type& type, const std::vector<Item>& parameters);
/// The first value of each state of a neuron or synapse, which is the `owner`.
std::vector<ir::NamedValues> read_starts(const std::vector<Item>& state, const char* owner, Scope& scope);
types::RuleInput read_rule_input(const Item& definition, bool uses_error, Scope& scope);
ProgramPtr compile_scalar(const ProgramText& text, const ProgramText::Signature& signature, Scope& scope,
                          const Item& definition);

}  // namespace nefsim::model
