#pragma once
#include <stdexcept>
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace nefsim::expr {

/// Bad input, found by code that does not know the expression's text. Whoever does catches it.
class Mistake : public std::runtime_error {
public:
    /// The first line says what was found, and later ones what would work.
    explicit Mistake(const std::string& message, Exit code = Exit::bad_input) : runtime_error(message), code_(code) {}

    /// The error for users, which quotes `text` and gives the column of its byte `offset`.
    Error at(std::string_view text, std::size_t offset) const;

private:
    Exit code_;
};

/// `text` in quotes; of a long one, only the part around `offset`.
std::string quote(std::string_view text, std::size_t offset = 0);

}  // namespace nefsim::expr
