// `for`, and the braces in names and references.
#pragma once
#include "model/scope.hpp"

namespace nefsim::model {

/// Calls `visit` once for every combination of the entry's `for`, or just once if it has none. Stops after the first
/// turn that has a problem, since the others would mostly repeat it. Returns whether every turn was visited.
bool for_each_turn(const Item& entry, Scope& scope, const std::function<void(Scope& turn)>& visit);

/// `text`, which stands in `item`, with each {expression} replaced by its whole number.
std::string fill_braces(const std::string& text, const Item& item, Scope& scope);

/// The same for the name of a member, which is checked.
std::string read_name(const std::string& text, const Item& item, Scope& scope);

/// The length of a plain range(...), found without making it; 0 for anything else.
double range_length(const Item& item, Scope& scope);

}  // namespace nefsim::model
