#pragma once
#include <optional>
#include <span>
#include <variant>

#include "expr/algebra.hpp"
#include "expr/mistake.hpp"

namespace nefsim::expr {

struct Slice {
    std::optional<std::ptrdiff_t> start, stop, step;
};
using Index = std::variant<Value, Slice>;

/// The positions first, first + step, ... that a slice selects.
struct Run {
    std::size_t first = 0;
    std::size_t count = 0;
    std::ptrdiff_t step = 1;
};
Run resolve_slice(const Slice& slice, std::size_t length);

/// The position that a constant index selects, unless it is out of range.
std::optional<std::size_t> resolve_position(double index, std::size_t length);
Mistake out_of_range(double index, std::size_t length);

/// array[indices...]. A constant index out of range is put in `mistake`, not thrown, as its branch may not be taken.
Value subscript(Algebra& algebra, Value array, std::vector<Index> indices, std::optional<Mistake>& mistake);

}  // namespace nefsim::expr
