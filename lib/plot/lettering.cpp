#include "plot/lettering.hpp"

#include <numeric>
#include <sstream>

#include "plot/formats.hpp"
#include "support/error.hpp"

namespace nefsim::plot {
namespace {

/// Surrogates, non-characters, overlong forms and what lies beyond Unicode.
bool is_forbidden(const std::string& letter) {
    if (letter.size() < 3) return false;
    std::uint32_t code = static_cast<unsigned char>(letter[0]) & (0x7FU >> letter.size());
    for (const char byte : letter.substr(1)) code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
    return code < (letter.size() == 3 ? 0x800 : 0x10000) || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF) ||
           (code >= 0xFDD0 && code <= 0xFDEF) || (code & 0xFFFEU) == 0xFFFE;
}

std::vector<std::string> letters_of(const std::string& words) {
    std::vector<std::string> letters;
    for (const char byte : printable(words)) {
        if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) letters.emplace_back();
        letters.back() += byte;
    }
    for (std::string& letter : letters) {
        if (is_forbidden(letter)) letter = "\uFFFD";
    }
    return letters;
}

}  // namespace

std::string legible(const std::string& words) {
    const std::vector<std::string> letters = letters_of(words);
    return std::accumulate(letters.begin(), letters.end(), std::string());
}

Text fitted(Text text, double room) {
    constexpr std::ptrdiff_t most_letters = 400;
    const std::vector<std::string> letters = letters_of(text.words);
    for (auto kept = std::min(std::ssize(letters), most_letters);; kept -= 1 + kept / 32) {
        text.words = std::accumulate(letters.begin(), letters.begin() + kept / 2, std::string());
        if (kept < std::ssize(letters)) text.words += "…";
        text.words = std::accumulate(letters.end() - (kept + 1) / 2, letters.end(), text.words);
        if (kept <= 2 || width_of(text) <= room) return text;
    }
}

std::vector<Text> wrapped(const Text& text, double room) {
    std::vector<Text> lines;
    std::istringstream words(legible(text.words));
    for (std::string word; words >> word;) {
        Text longer = text;
        longer.words = lines.empty() ? word : lines.back().words + ' ' + word;
        if (!lines.empty() && width_of(longer) <= room) {
            lines.back() = longer;
        } else {
            longer.words = word;
            lines.push_back(fitted(longer, room));
        }
    }
    return lines;
}

}  // namespace nefsim::plot
