#pragma once
#include <string_view>

namespace nefsim::expr {

struct Token {
    enum class Kind { end, number, name, symbol };  // keywords are symbols

    Kind kind = Kind::end;
    std::string_view text;
    std::size_t offset = 0;
    double number = 0;
};

/// Pointer expressions also have `~`, and names with dots.
enum class Dialect { numbers, pointers };

/// The first token at or after `offset`. Throws an Error for anything that is no part of the language.
Token read_token(std::string_view text, std::size_t offset, Dialect dialect);

}  // namespace nefsim::expr
