// What the reader refuses outright.
#pragma once
#include <cstddef>
#include <cstdint>

namespace nefsim::model {

inline constexpr std::size_t max_json_depth = 200;
inline constexpr std::size_t max_network_depth = 200;
inline constexpr std::size_t max_include_depth = 32;
inline constexpr std::uint64_t max_model_bytes = std::uint64_t{1} << 30U;
inline constexpr std::size_t max_program_length = 50'000;  // bounds the stack that an OpenCL compiler needs
inline constexpr double max_members = 20e6;
inline constexpr double max_size = 2147483647;  // of one vector
inline constexpr double max_steps = 9e15;       // all smaller counts are exact in float64

}  // namespace nefsim::model
