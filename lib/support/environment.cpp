#include "support/environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "support/error.hpp"
#include "support/letters.hpp"

namespace nefsim {
namespace {

std::optional<std::uint64_t> parse_size(std::string text) {
    std::erase(text, ' ');
    char* end = nullptr;
    const double amount = std::strtod(text.c_str(), &end);
    if (end == text.c_str() || !(amount >= 0)) return std::nullopt;
    std::string_view unit = end;
    int power = 0;
    if (const std::size_t at = unit.empty() ? unit.npos : std::string_view("kmgt").find(unit[0]); at != unit.npos) {
        power = static_cast<int>(at) + 1;
        unit.remove_prefix(unit.substr(1) == "ib" ? 2 : 1);
    }
    if (!unit.empty() && unit != "b") return std::nullopt;
    return static_cast<std::uint64_t>(std::min(std::ldexp(amount, 10 * power), 0x1p62));
}

}  // namespace

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

std::optional<std::uint64_t> environment_size(const char* name) {
    const std::string text = environment(name);
    if (text.empty()) return std::nullopt;
    if (const auto bytes = parse_size(lower_case(text))) return bytes;
    throw Error(Exit::bad_input, fmt::format("{} is '{}', which is not a size\nwrite it like 500M or 8G", name, text));
}

}  // namespace nefsim
