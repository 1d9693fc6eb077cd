// Gives pointer expressions their meaning. Everything here throws Error or AlreadyReported.
#pragma once
#include "model/pointers/sum.hpp"
#include "model/scope.hpp"

namespace nefsim::model::pointers {

class Wiring;

enum class Wanted { scalar, pointer };

/// `item` is text or a number. With `wiring` it may use members, and its products add networks.
Sum read_sum(const Item& item, Wanted wanted, Scope& scope, Wiring* wiring);

/// A pointer that uses no member.
ArrayPtr read_constant(const Item& item, Scope& scope);

/// Constant pointers, and how each is written once its braces are filled in.
struct Rows {
    ArrayPtr matrix;
    std::vector<std::string> labels;
};

/// From a list, or from one alone; all words for `true` or null.
Rows read_rows(const Item& item, Scope& scope);

/// The keys and the values of an object; or else the rows of `read_rows` as both.
std::pair<ArrayPtr, ArrayPtr> read_mapping(const Item& item, Scope& scope);

}  // namespace nefsim::model::pointers
