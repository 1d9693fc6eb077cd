#pragma once
#include "model/scope.hpp"

namespace nefsim::model {

/// `name` is full and dotted. Throws Error or AlreadyReported.
Node read_node(const Item& item, const std::string& name, Scope& scope);

/// Throws Error if a vector of this size is more than the simulator can index.
void require_size(std::size_t size, const Item& item);

}  // namespace nefsim::model
