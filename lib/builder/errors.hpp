#pragma once
#include <functional>
#include <string>

#include "support/error.hpp"

namespace nefsim::builder {

/// `error` with `prefix` before each message. Problems without a location get `where`.
Error blamed(const Error& error, const std::string& prefix, const Location& where);

/// Throws Error if `what` needs more memory than there is. `advice` says how to need less.
void require_memory(double bytes, const Location& where, const std::function<std::string()>& what, const char* advice);

}  // namespace nefsim::builder
