#pragma once
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// Everything in this folder reports bad input as a nefsim::Error with one problem and no location. Its message quotes
// the expression; the caller adds the place and the member.
namespace nefsim::expr {

/// A parsed expression. It never changes, so it can be cached and shared between threads.
struct Syntax;
using SyntaxPtr = std::shared_ptr<const Syntax>;

SyntaxPtr parse(std::string_view text);

/// What stands between the brackets of a reference: `2`, `1:3`, `::10`, `[0, 2, 2]`, `i % 8`. See `resolve_index`.
SyntaxPtr parse_index(std::string_view text);

/// `name = value`. The value of `p += a` is `p + (a)`, and likewise for `-=` and `*=`.
struct Assignment {
    std::string name;
    SyntaxPtr value;
};
Assignment parse_assignment(std::string_view text);

/// An expression that is just this number.
SyntaxPtr literal(double number);

/// The names whose values it reads, each once. Functions are not among them. `pi` and `e` are, since a parameter may
/// hide them.
const std::vector<std::string>& free_names(const Syntax& syntax);

/// Whether an expression could refer to a value by this name: an identifier that is no keyword.
bool is_identifier(std::string_view name);

}  // namespace nefsim::expr
