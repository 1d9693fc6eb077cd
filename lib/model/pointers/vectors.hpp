// The algebra of semantic pointers, on vectors of one size.
#pragma once
#include <span>

#include "numerics/random_stream.hpp"
#include "support/array.hpp"

namespace nefsim::model::pointers {

double dot(std::span<const double> a, std::span<const double> b);
Array scaled(Array a, double factor);
/// Circular convolution.
Array bound(const Array& a, const Array& b);
/// All elements but the first reversed.
Array inverse(Array a);

/// These two throw an expr::Mistake if there is no such vector.
Array power(const Array& a, double exponent);
Array normalized(const Array& a);

Array random_unit(std::size_t size, numerics::RandomStream& stream);
/// All its Fourier coefficients have length 1, and the real ones are +1, so that it has every power.
Array random_unitary(std::size_t size, numerics::RandomStream& stream);

}  // namespace nefsim::model::pointers
