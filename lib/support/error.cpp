#include "support/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace nefsim {
namespace {

std::string join_texts(const std::vector<Problem>& problems) {
    std::string text;
    for (const Problem& problem : problems) text += (text.empty() ? "" : "\n") + to_text(problem);
    return text;
}

/// The bytes of the UTF-8 character that `text` starts with, or 0 if it starts with none.
std::size_t character_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return 1;
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (lead < 0xC2 || lead > 0xF4 || length > text.size()) return 0;
    const auto continues = [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; };
    return std::ranges::all_of(text.substr(1, length - 1), continues) ? length : 0;
}

}  // namespace

std::string printable(std::string_view text) {
    std::string safe;
    while (!text.empty()) {
        const std::size_t length = character_length(text);
        const std::string_view character = text.substr(0, std::max<std::size_t>(length, 1));
        const auto last = static_cast<unsigned char>(character.back());
        // U+0080 to U+009F are controls too, and some terminals take a stray byte for one.
        const bool is_control = last < 0x20 || last == 0x7F || (character[0] == '\xC2' && last < 0xA0);
        if (length == 0 || is_control) {
            safe += fmt::format("\\x{:02x}", last);
        } else {
            safe += character;
        }
        text.remove_prefix(character.size());
    }
    return safe;
}

std::string to_text(const Problem& problem, const char* severity) {
    const Location& where = problem.where;
    std::string text = where.file ? printable(*where.file) : "nefsim";
    if (where.line != 0) text += fmt::format(":{}", where.line);
    if (where.line != 0 && where.column != 0) text += fmt::format(":{}", where.column);
    text += fmt::format(": {}: ", severity);
    std::string_view rest = problem.message;
    for (std::size_t end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
        text += printable(rest.substr(0, end)) + "\n  ";
        rest.remove_prefix(end + 1);
    }
    return text + printable(rest);
}

Error::Error(Exit code, std::vector<Problem> problems)
    : std::runtime_error(join_texts(problems)), code_(code), problems_(std::move(problems)) {}

Error::Error(Exit code, std::string message) : Error(code, std::vector<Problem>{{{}, std::move(message)}}) {}

Error::Error(Location where, std::string message, Fault fault, std::string field)
    : Error(Exit::bad_input, std::vector<Problem>{{std::move(where), std::move(message), fault, std::move(field)}}) {}

}  // namespace nefsim
