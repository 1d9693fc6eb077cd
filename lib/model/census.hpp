#pragma once
#include "model/scope.hpp"

namespace nefsim::model {

/// Refuses a model whose loops and included files together exceed the limit of members, without making any of them.
/// It counts only what the model's own parameters, in `scope`, decide; the rest is counted while it is read.
void require_few_enough_members(const Json& root, Scope& scope);

}  // namespace nefsim::model
