#include "expr/tokens.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <string>

#include "expr/habits.hpp"
#include "expr/mistake.hpp"
#include "expr/syntax.hpp"

namespace nefsim::expr {
namespace {

using namespace std::string_view_literals;

constexpr std::array keywords{"and"sv, "or"sv, "not"sv, "if"sv, "else"sv};
constexpr std::array long_symbols{"**"sv, "//"sv, "<="sv, ">="sv, "=="sv, "!="sv, "+="sv, "-="sv, "*="sv};
constexpr std::string_view short_symbols = "+-*/%<>()[],:=";

// Characters that come with text pasted from a paper. Any other one beyond ASCII counts as a letter.
constexpr std::array typography{"\u2212"sv, "\u2013"sv, "\u00d7"sv, "\u00b7"sv, "\u00f7"sv, "\u00b2"sv,
                                "\u00b3"sv, "\u2264"sv, "\u2265"sv, "\u2260"sv, "\u00a0"sv};

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t typography_length(std::string_view rest) {
    for (const std::string_view sign : typography) {
        if (rest.starts_with(sign)) return sign.size();
    }
    return 0;
}

bool starts_with_letter(std::string_view rest) {
    if (rest.empty()) return false;
    const char c = rest[0];
    if (static_cast<unsigned char>(c) >= 0x80) return typography_length(rest) == 0;
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

std::size_t word_length(std::string_view rest) {
    if (!starts_with_letter(rest)) return 0;
    std::size_t length = 1;
    while (length < rest.size() && (is_digit(rest[length]) || starts_with_letter(rest.substr(length)))) ++length;
    return length;
}

Token read_word(std::string_view word) {
    if (word == "True" || word == "False") return {Token::Kind::number, word, 0, word == "True" ? 1.0 : 0.0};
    const bool is_keyword = std::find(keywords.begin(), keywords.end(), word) != keywords.end();
    return {is_keyword ? Token::Kind::symbol : Token::Kind::name, word};
}

Token read_number(std::string_view rest) {
    const auto at = [&](std::size_t i) { return i < rest.size() ? rest[i] : '\0'; };
    std::size_t end = 0;
    const auto skip_digits = [&] {
        while (is_digit(at(end)) || (at(end) == '_' && is_digit(at(end - 1)) && is_digit(at(end + 1)))) ++end;
    };
    skip_digits();
    if (at(end) == '.') ++end;
    skip_digits();
    const std::size_t exponent = end + (at(end + 1) == '+' || at(end + 1) == '-' ? 2 : 1);
    if ((at(end) == 'e' || at(end) == 'E') && is_digit(at(exponent))) end = exponent;
    skip_digits();

    Token token{Token::Kind::number, rest.substr(0, end)};
    std::string digits(token.text);
    std::erase(digits, '_');
    if (std::from_chars(digits.data(), digits.data() + digits.size(), token.number).ec != std::errc{}) {
        throw Mistake("a number is out of range\nmagnitudes from 1e-307 to 1e308 work");
    }
    return token;
}

Token read_symbol(std::string_view text, std::size_t offset) {
    const std::string_view rest = text.substr(offset);
    for (const std::string_view symbol : long_symbols) {
        if (rest.starts_with(symbol)) return {Token::Kind::symbol, symbol};
    }
    if (short_symbols.find(rest[0]) != std::string_view::npos) return {Token::Kind::symbol, rest.substr(0, 1)};
    const std::string_view found = rest.substr(0, std::max<std::size_t>(1, typography_length(rest)));
    throw unexpected_token(found, text, offset, "the operators are + - * / // % ** < <= > >= == !=");
}

std::size_t dotted_length(std::string_view rest) {
    std::size_t length = word_length(rest);
    while (length > 0 && rest.substr(length).starts_with('.') && starts_with_letter(rest.substr(length + 1))) {
        length += 1 + word_length(rest.substr(length + 1));
    }
    return length;
}

Token first_token(std::string_view text, std::size_t offset, Dialect dialect) {
    const std::string_view rest = text.substr(offset);
    if (rest.empty()) return {};
    if (dialect == Dialect::pointers && rest[0] == '~') return {Token::Kind::symbol, "~"};
    if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) return read_number(rest);
    if (const std::size_t length = dialect == Dialect::pointers ? dotted_length(rest) : word_length(rest))
        return read_word(rest.substr(0, length));
    return read_symbol(text, offset);
}

}  // namespace

Token read_token(std::string_view text, std::size_t offset, Dialect dialect) {
    offset = std::min(text.find_first_not_of(" \t\r\n", offset), text.size());
    try {
        Token token = first_token(text, offset, dialect);
        token.offset = offset;
        return token;
    } catch (const Mistake& mistake) {
        throw mistake.at(text, offset);
    }
}

bool is_identifier(std::string_view name) {
    return !name.empty() && word_length(name) == name.size() && read_word(name).kind == Token::Kind::name;
}

}  // namespace nefsim::expr
