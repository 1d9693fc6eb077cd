#pragma once
#include <cstdint>
#include <optional>
#include <string>

namespace nefsim {

/// The value of an environment variable; empty if it is not set.
std::string environment(const char* name);

/// The bytes that a variable gives as 500M or 8G, if it is set. Throws Error (bad input) if it is not a size.
std::optional<std::uint64_t> environment_size(const char* name);

}  // namespace nefsim
