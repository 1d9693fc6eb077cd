#pragma once
#include <functional>
#include <string>

#include "support/error.hpp"

namespace nefsim {

/// Throws Error (no resources) unless the `bytes` that `what` needs fit in the host's memory beside the `taken` ones.
/// `advice` says how to need less.
void require_memory(double bytes, const Location& where, const std::function<std::string()>& what,
                    const char* advice = "make the model smaller", double taken = 0);

}  // namespace nefsim
