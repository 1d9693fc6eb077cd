// What the reader refuses outright.
#pragma once
#include <cstdint>
#include <string>

#include "support/error.hpp"

namespace nefsim::model {

inline constexpr std::size_t max_json_depth = 200;
inline constexpr std::size_t max_network_depth = 200;
inline constexpr std::size_t max_include_depth = 32;
inline constexpr std::uint64_t max_model_bytes = std::uint64_t{1} << 30U;
inline constexpr double max_members = 20e6;
inline constexpr double max_size = 2147483647;  // of one vector
inline constexpr double max_steps = 9e15;       // all smaller counts are exact in float64

/// The host's memory, in bytes.
double memory_limit();

/// Throws Error (no resources) unless `bytes` fit in the host's memory beside the `taken` ones.
void require_memory(double bytes, const Location& where, const std::string& what, double taken = 0);

}  // namespace nefsim::model
