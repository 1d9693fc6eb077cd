#pragma once
#include <string>

#include "support/error.hpp"

namespace nefsim::builder {

/// `error` with `prefix` before each message. Problems without a location get `where`.
Error blamed(const Error& error, const std::string& prefix, const Location& where);

}  // namespace nefsim::builder
