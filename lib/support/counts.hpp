// Numbers of things, for people to read.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace nefsim {

/// "1,234,567".
std::string describe_count(std::uint64_t count);

/// "1 step" or "2,000 steps".
std::string counted(std::uint64_t count, std::string_view noun);

/// "a, b, c", with "..." for all after the first `most`.
std::string first_names(std::vector<std::string> names, std::size_t most);

}  // namespace nefsim
