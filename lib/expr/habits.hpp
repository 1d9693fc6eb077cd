// What to write here for what people bring from Python, NumPy, nengo_spa, MATLAB and the shell.
#pragma once
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace nefsim::expr {

/// For an unknown name or function. Empty if it is no known habit.
std::string_view remedy_for_name(std::string_view name);
std::string_view remedy_for_function(std::string_view name);

/// The error for the token `found`, which cannot stand at `offset`. It gives `remedy` unless it knows a better one.
Error unexpected_token(std::string_view found, std::string_view text, std::size_t offset, std::string_view remedy);

}  // namespace nefsim::expr
