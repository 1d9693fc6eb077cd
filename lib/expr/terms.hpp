#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "expr/elementwise.hpp"
#include "expr/syntax.hpp"

namespace nefsim::expr {

struct Function;

/// One node of a syntax tree. Its operands are the `count` subtrees that end just before it.
struct Term {
    enum class Kind : std::uint8_t {
        number,
        name,         // names[index]
        operation,    // `op`
        chain,        // a < b <= c, whose operators begin at comparisons[index]
        conditional,  // a if b else c
        call,         // `function`
        join,         // [a, b]
        stack,        // [[a], [b]]
        omitted,      // a part of a slice
        slice,        // start, stop and step
        subscript,    // an array and its indices
    };

    Kind kind = Kind::number;
    Op op = Op::add;
    std::uint32_t count = 0;
    std::uint32_t index = 0;
    std::size_t offset = 0;  // in the text
    double number = 0;
    const Function* function = nullptr;
};

/// The tree is kept in postfix order, so that walking it needs no recursion.
struct Syntax {
    std::string text;
    std::vector<Term> terms;
    std::vector<std::string> names;
    std::vector<Op> comparisons;
};

/// A pointer expression: its names may have dots, and `~a` is a call of `pointer_inverse`. The caller gives it a
/// meaning.
SyntaxPtr parse_pointers(std::string_view text);

}  // namespace nefsim::expr
