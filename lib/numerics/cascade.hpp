#pragma once
#include "support/array.hpp"

namespace nefsim::numerics {

/// Coefficients in descending powers, without leading zeros. The denominator starts with 1, unless it is empty.
struct TransferFunction {
    std::vector<double> numerator;
    std::vector<double> denominator;
};

/// v x = a x + b u and y = c x + d u, where v is s dt for an analog filter and z - 1 for a digital one.
struct Realization {
    Array a;  // order x order
    Array b;  // order x 1
    Array c;  // 1 x order
    double d = 0;
};

/// A chain of sections of the first and second order, each with a gain near 1. Rounding its numbers to float32 moves
/// each pole only slightly, which is not so for the coefficients of one long polynomial.
/// `function` has a numerator that is not zero, and at least one pole.
Realization realize_as_cascade(const TransferFunction& function, bool analog, double dt);

}  // namespace nefsim::numerics
