// Learning rules with `on_pre` or `on_post`.
#pragma once
#include "model/description.hpp"
#include "model/scope.hpp"
#include "types/rules.hpp"

namespace nefsim::model {

bool defines_event_rule(const Item& definition);

/// As `check_definition` and `read_equations`.
void check_event_rule(const Item& definition, Scope& scope);
ObjectPtr read_event_rule(const Item& definition, const Item& use, Scope& scope);

}  // namespace nefsim::model
