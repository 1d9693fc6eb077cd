#pragma once
#include "support/array.hpp"

namespace nefsim::numerics {

enum class Transpose { no, yes };

/// The product of two matrices, either of which may be read transposed.
Array multiply(const Array& a, const Array& b, Transpose of_a = Transpose::no, Transpose of_b = Transpose::no);

Array transposed(const Array& matrix);

/// How many threads BLAS may use from now on, in the whole process. Set 1 before a parallel loop.
void set_blas_threads(int threads);

}  // namespace nefsim::numerics
