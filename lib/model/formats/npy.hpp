// NumPy's .npy format.
#pragma once
#include <string_view>

#include "support/array.hpp"
#include "support/error.hpp"

namespace nefsim::model {

bool is_npy(std::string_view bytes);

/// Reads booleans, integers and floats of any width, byte order and memory order. Throws Error at `file`.
Array parse_npy(std::string_view bytes, const Location& file);

}  // namespace nefsim::model
