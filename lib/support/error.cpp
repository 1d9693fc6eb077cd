#include "support/error.hpp"

#include <fmt/format.h>

namespace nefsim {
namespace {

std::string join_texts(const std::vector<Problem>& problems) {
    std::string text;
    for (const Problem& problem : problems) text += (text.empty() ? "" : "\n") + to_text(problem);
    return text;
}

}  // namespace

std::string printable(std::string_view text) {
    std::string safe;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<unsigned char>(text[i]);
        const auto next = static_cast<unsigned char>(i + 1 < text.size() ? text[i + 1] : 0);
        if (byte == 0xC2 && next >= 0x80 && next < 0xA0) {  // U+0080 to U+009F are controls too
            safe += fmt::format("\\x{:02x}", next);
            ++i;
        } else if (byte < 0x20 || byte == 0x7F) {
            safe += fmt::format("\\x{:02x}", byte);
        } else {
            safe += text[i];
        }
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

Error::Error(Location where, std::string message)
    : Error(Exit::bad_input, std::vector<Problem>{{std::move(where), std::move(message)}}) {}

}  // namespace nefsim
