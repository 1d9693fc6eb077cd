#include "expr/mistake.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace nefsim::expr {
namespace {

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

}  // namespace

std::string quote(std::string_view text, std::size_t offset) {
    constexpr std::size_t reach = 60;
    std::size_t begin = text.size() > 2 * reach && offset > reach ? offset - reach : 0;
    std::size_t end = std::min(text.size(), begin + 2 * reach);
    while (begin > 0 && !starts_character(text[begin])) --begin;
    while (end < text.size() && !starts_character(text[end])) ++end;
    std::string part(text.substr(begin, end - begin));
    std::replace(part.begin(), part.end(), '\n', ' ');
    return fmt::format("\"{}{}{}\"", begin > 0 ? "..." : "", part, end < text.size() ? "..." : "");
}

Error Mistake::at(std::string_view text, std::size_t offset) const {
    const std::string_view before = text.substr(0, offset);
    const auto column = 1 + std::count_if(before.begin(), before.end(), starts_character);
    std::string message = what();
    message.insert(std::min(message.find('\n'), message.size()),
                   fmt::format(", at column {} of {}", column, quote(text, offset)));
    return {code_, std::move(message)};
}

}  // namespace nefsim::expr
