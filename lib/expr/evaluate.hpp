#pragma once
#include <functional>
#include <string>
#include <vector>

#include "expr/syntax.hpp"
#include "support/array.hpp"

namespace nefsim::expr {

/// The constants that an expression can see: parameters, and `dt`. `pi` and `e` serve where `find` lacks them.
/// Either function may be empty. What they throw passes through unchanged.
struct Scope {
    std::function<ArrayPtr(const std::string& name)> find;  // null if unknown
    std::function<std::vector<std::string>()> names;        // called only to suggest one in an error
};

/// A scope of just these values.
Scope scope_of(std::vector<std::pair<std::string, ArrayPtr>> values);

/// The value of an expression of constants; a bare name gives the scope's own array. It may hold NaN or infinity.
/// An array too big for memory is refused, with Exit::no_resources, before it is allocated.
ArrayPtr evaluate(const Syntax& syntax, const Scope& scope);

/// The positions, in order, that an index from `parse_index` selects among `length`, with Python's meaning: negative
/// numbers count from the end, a slice is clipped and may be empty, and any other index out of range is an error.
std::vector<std::size_t> resolve_index(const Syntax& index, std::size_t length, const Scope& scope);

}  // namespace nefsim::expr
