#pragma once
#include <cmath>
#include <cstdint>

namespace nefsim::expr {

/// The elementwise operations. Those from `less` to `logical_not` give 0 or 1.
// clang-format off
enum class Op : std::uint8_t {
    add, subtract, multiply, divide, floor_divide, modulo, power, negate,
    less, less_equal, greater, greater_equal, equal, not_equal, logical_and, logical_or, logical_not,
    select, minimum, maximum, abs, sign, floor, ceil, round, trunc, sqrt,
    sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, exp, expm1, log, log1p, log2, log10, hypot,
};
// clang-format on

inline bool is_logical(Op op) { return op >= Op::less && op <= Op::logical_not; }

/// Whether it takes many instructions.
inline bool is_costly(Op op) { return op >= Op::sin || op == Op::power || op == Op::modulo || op == Op::floor_divide; }

/// Whether C's remainder `rest` of a division by `b` has the wrong sign for Python.
inline bool needs_wrapping(double rest, double b) { return rest != 0 && (rest < 0) != (b < 0); }

inline double floor_modulo(double a, double b) {
    const double rest = std::fmod(a, b);
    return needs_wrapping(rest, b) ? rest + b : rest;
}

/// Not floor(a / b), whose quotient can round up to a whole number: 1 // 0.1 is 9.
inline double floor_quotient(double a, double b) {
    const double rest = std::fmod(a, b);
    return b == 0 ? a / b : std::rint((a - rest) / b) - (needs_wrapping(rest, b) ? 1 : 0);
}

/// Calls `use` with the operation as a function of three numbers, of which it ignores those that it does not need.
/// A loop inside `use` is thus compiled for each operation.
template <class Use>
auto with_function(Op op, Use use) {
#define NEFSIM_OPERATION(name, value) \
    case Op::name:                    \
        return use([](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double { return value; })
    switch (op) {
        NEFSIM_OPERATION(add, a + b);
        NEFSIM_OPERATION(subtract, a - b);
        NEFSIM_OPERATION(multiply, a * b);
        NEFSIM_OPERATION(divide, a / b);
        NEFSIM_OPERATION(floor_divide, floor_quotient(a, b));
        NEFSIM_OPERATION(modulo, floor_modulo(a, b));
        NEFSIM_OPERATION(power, std::pow(a, b));
        NEFSIM_OPERATION(negate, -a);
        NEFSIM_OPERATION(less, a < b ? 1.0 : 0.0);
        NEFSIM_OPERATION(less_equal, a <= b ? 1.0 : 0.0);
        NEFSIM_OPERATION(greater, a > b ? 1.0 : 0.0);
        NEFSIM_OPERATION(greater_equal, a >= b ? 1.0 : 0.0);
        NEFSIM_OPERATION(equal, a == b ? 1.0 : 0.0);
        NEFSIM_OPERATION(not_equal, a != b ? 1.0 : 0.0);
        NEFSIM_OPERATION(logical_and, a != 0 && b != 0 ? 1.0 : 0.0);
        NEFSIM_OPERATION(logical_or, a != 0 || b != 0 ? 1.0 : 0.0);
        NEFSIM_OPERATION(logical_not, a == 0 ? 1.0 : 0.0);
        NEFSIM_OPERATION(select, a != 0 ? b : c);
        NEFSIM_OPERATION(minimum, a < b || std::isnan(a) ? a : b);
        NEFSIM_OPERATION(maximum, a > b || std::isnan(a) ? a : b);
        NEFSIM_OPERATION(abs, std::abs(a));
        NEFSIM_OPERATION(sign, a > 0 ? 1 : (a < 0 ? -1 : std::abs(a)));
        NEFSIM_OPERATION(floor, std::floor(a));
        NEFSIM_OPERATION(ceil, std::ceil(a));
        NEFSIM_OPERATION(round, std::rint(a));
        NEFSIM_OPERATION(trunc, std::trunc(a));
        NEFSIM_OPERATION(sqrt, std::sqrt(a));
        NEFSIM_OPERATION(sin, std::sin(a));
        NEFSIM_OPERATION(cos, std::cos(a));
        NEFSIM_OPERATION(tan, std::tan(a));
        NEFSIM_OPERATION(asin, std::asin(a));
        NEFSIM_OPERATION(acos, std::acos(a));
        NEFSIM_OPERATION(atan, std::atan(a));
        NEFSIM_OPERATION(atan2, std::atan2(a, b));
        NEFSIM_OPERATION(sinh, std::sinh(a));
        NEFSIM_OPERATION(cosh, std::cosh(a));
        NEFSIM_OPERATION(tanh, std::tanh(a));
        NEFSIM_OPERATION(exp, std::exp(a));
        NEFSIM_OPERATION(expm1, std::expm1(a));
        NEFSIM_OPERATION(log, std::log(a));
        NEFSIM_OPERATION(log1p, std::log1p(a));
        NEFSIM_OPERATION(log2, std::log2(a));
        NEFSIM_OPERATION(log10, std::log10(a));
        NEFSIM_OPERATION(hypot, std::hypot(a, b));
    }
#undef NEFSIM_OPERATION
    __builtin_unreachable();
}

}  // namespace nefsim::expr
