// Lets the files of kernels/neurons and kernels/rules compile as C++. Include them inside namespace
// nefsim::types::host.
#pragma once
#include <cmath>

#include "support/vector_math.hpp"

#define MODEL_FN inline
#define REAL(x) static_cast<real>(x)

namespace nefsim::types::host {

using real = double;
using mask = bool;

using std::exp, std::fabs, std::floor, std::fma, std::log, std::sqrt, std::tanh;
using vector_math::log1p;

inline real where(mask condition, real a, real b) { return vector_math::select(condition, a, b); }
inline real larger(real a, real b) { return where(a < b, b, a); }
inline real smaller(real a, real b) { return where(b < a, b, a); }
inline real clip(real x, real low, real high) { return smaller(larger(x, low), high); }
inline bool any_of(mask condition) { return condition; }
inline real expm1_small(real x) { return std::expm1(x); }
inline real log1p_small(real x) { return std::log1p(x); }

}  // namespace nefsim::types::host
