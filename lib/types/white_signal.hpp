#pragma once
#include <cstdint>

#include "types/value.hpp"

namespace nefsim::types {

/// One period of a WhiteSignal, with `size` columns. Step k shows row k modulo the number of rows. Throws Error.
Array white_signal_table(const Object& signal, std::size_t size, double dt, std::uint32_t seed);

}  // namespace nefsim::types
