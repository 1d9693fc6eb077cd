// The functions for tables of data. They are made of the other operations, so devices need no code for them.
#pragma once
#include "expr/algebra.hpp"

namespace nefsim::expr {

/// NumPy's `cumsum` without an axis, and its `interp`. Like the next, they throw a Mistake.
Value running_sums(Algebra& algebra, const Value& a);
Value interpolate(Algebra& algebra, const Value& x, const Value& xs, const Value& ys);

/// NumPy's RandomState(seed).permutation(n).
Value permutation(Algebra& algebra, std::size_t n, const Value& seed);

}  // namespace nefsim::expr
