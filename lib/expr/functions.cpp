#include "expr/functions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "expr/data_functions.hpp"
#include "expr/habits.hpp"
#include "expr/mistake.hpp"
#include "support/counts.hpp"
#include "support/suggest.hpp"

namespace nefsim::expr {
namespace {

using Arguments = const std::vector<Value>&;

constexpr std::size_t any_number = SIZE_MAX;

std::size_t length_from(Algebra& algebra, const Value& argument) {
    const std::ptrdiff_t length = algebra.known_whole_number(argument, "a length");
    if (length < 0) throw Mistake(fmt::format("a length is {}\nit must be 0 or more", length));
    return static_cast<std::size_t>(length);
}

std::optional<std::size_t> axis_from(Algebra& algebra, Arguments arguments) {
    if (arguments.size() < 2) return std::nullopt;
    const std::ptrdiff_t axis = algebra.known_whole_number(arguments[1], "the axis");
    const auto rank = static_cast<std::ptrdiff_t>(arguments[0].rank());
    if (axis < -rank || axis >= rank) {
        throw Mistake(fmt::format("there is no axis {} in {}\na vector has axis 0, and a matrix axes 0 and 1", axis,
                                  describe(arguments[0].shape)));
    }
    return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

template <Op Operation>
Value reduction(Algebra& algebra, Arguments arguments) {
    return algebra.reduce(Operation, arguments[0], axis_from(algebra, arguments));
}

template <Op Operation>
Value extreme(Algebra& algebra, Arguments arguments) {
    if (arguments.size() == 1) return algebra.reduce(Operation, arguments[0]);
    Value result = arguments[0];
    for (std::size_t k = 1; k < arguments.size(); ++k) result = algebra.apply(Operation, {result, arguments[k]});
    return result;
}

template <Op Operation>
Value position_of(Algebra& algebra, Arguments arguments) {
    return algebra.find(Operation, arguments[0]);
}

Value mean(Algebra& algebra, Arguments arguments) {
    const std::optional<std::size_t> axis = axis_from(algebra, arguments);
    const auto count = static_cast<double>(axis ? arguments[0].shape[*axis] : arguments[0].size());
    return algebra.apply(Op::divide, {algebra.reduce(Op::add, arguments[0], axis), algebra.number(count)});
}

Value deviation(Algebra& algebra, Arguments arguments) {
    Shape kept = arguments[0].shape;  // of the means, so that they broadcast
    const std::optional<std::size_t> axis = axis_from(algebra, arguments);
    if (axis) kept[*axis] = 1;
    const Value means = algebra.reshape(mean(algebra, arguments), axis ? kept : Shape{});
    const Value offsets = algebra.apply(Op::subtract, {arguments[0], means});
    std::vector<Value> squares = arguments;
    squares[0] = algebra.apply(Op::multiply, {offsets, offsets});
    return algebra.apply(Op::sqrt, {mean(algebra, squares)});
}

Value length_of(Algebra& algebra, Arguments arguments) {
    if (arguments[0].rank() == 0) throw Mistake("a single number has no length\nlen takes a vector or a matrix");
    return algebra.constant(share(Array::scalar(static_cast<double>(arguments[0].shape[0]))));
}

Value cumsum(Algebra& algebra, Arguments arguments) { return running_sums(algebra, arguments[0]); }

Value interp(Algebra& algebra, Arguments arguments) {
    return interpolate(algebra, arguments[0], arguments[1], arguments[2]);
}

Value stack(Algebra& algebra, Arguments arguments) { return algebra.stack(arguments); }

Value shuffled(Algebra& algebra, Arguments arguments) {
    return permutation(algebra, length_from(algebra, arguments[0]), arguments[1]);
}

Value norm(Algebra& algebra, Arguments arguments) {
    const Value squares = algebra.apply(Op::multiply, {arguments[0], arguments[0]});
    return algebra.apply(Op::sqrt, {algebra.reduce(Op::add, squares)});
}

Value clip(Algebra& algebra, Arguments arguments) {
    return algebra.apply(Op::minimum, {algebra.apply(Op::maximum, {arguments[0], arguments[1]}), arguments[2]});
}

Value dot(Algebra& algebra, Arguments arguments) { return algebra.dot(arguments[0], arguments[1]); }

Value cconv(Algebra& algebra, Arguments arguments) { return algebra.convolve(arguments[0], arguments[1]); }

Value transpose(Algebra& algebra, Arguments arguments) { return algebra.transpose(arguments[0]); }

Value outer(Algebra& algebra, Arguments arguments) {
    return algebra.apply(Op::multiply, {algebra.reshape(arguments[0], {arguments[0].size(), 1}),
                                        algebra.reshape(arguments[1], {arguments[1].size()})});
}

/// One length may be -1, for whatever is left.
Value reshape(Algebra& algebra, Arguments arguments) {
    Shape shape;
    std::optional<std::size_t> open;
    for (std::size_t k = 1; k < arguments.size(); ++k) {
        const bool is_open = !open && algebra.known_number(arguments[k], "a length") == -1;
        if (is_open) open = shape.size();
        shape.push_back(is_open ? 1 : length_from(algebra, arguments[k]));
    }
    if (open && checked_size(shape) > 0) shape[*open] = arguments[0].size() / element_count(shape);
    return algebra.reshape(arguments[0], shape);
}

template <int Number>
Value filled(Algebra& algebra, Arguments arguments) {
    Shape shape;
    for (const Value& argument : arguments) shape.push_back(length_from(algebra, argument));
    return algebra.constant(share(algebra.allocate(shape, Number)));
}

Value eye(Algebra& algebra, Arguments arguments) {
    const std::size_t n = length_from(algebra, arguments[0]);
    Array matrix = algebra.allocate({n, n});
    for (std::size_t k = 0; k < n; ++k) matrix(k, k) = 1;
    return algebra.constant(share(std::move(matrix)));
}

Value progression(Algebra& algebra, double start, double step, std::size_t count) {
    Array array = algebra.allocate({count});
    for (std::size_t k = 0; k < count; ++k) array.values[k] = start + static_cast<double>(k) * step;
    return algebra.constant(share(std::move(array)));
}

template <bool Whole>
Value range(Algebra& algebra, Arguments arguments) {
    const auto argument = [&](std::size_t k) {
        if (Whole) return static_cast<double>(algebra.known_whole_number(arguments[k], "an argument of range"));
        return algebra.known_number(arguments[k], "an argument of arange");
    };
    const double start = arguments.size() > 1 ? argument(0) : 0;
    const double stop = argument(arguments.size() > 1 ? 1 : 0);
    const double step = arguments.size() > 2 ? argument(2) : 1;
    const double count = std::ceil((stop - start) / step);
    if (!std::isfinite(count)) throw Mistake("the range never ends\nits bounds must be finite, and its step not 0");
    // NumPy steps by the difference of the first two values.
    return progression(algebra, start, (start + step) - start, static_cast<std::size_t>(std::clamp(count, 0.0, 1e18)));
}

/// The ends may be arrays, and may change during the run.
Value linspace(Algebra& algebra, Arguments arguments) {
    const std::size_t count = length_from(algebra, arguments[2]);
    const Value span = algebra.apply(Op::subtract, {arguments[1], arguments[0]});
    const Value last = algebra.number(static_cast<double>(std::max<std::size_t>(count, 2) - 1));
    Shape column(span.rank() + 1, 1);
    column[0] = count;
    const Value positions = algebra.reshape(progression(algebra, 0, 1, count), column);
    const Value offsets = algebra.apply(Op::multiply, {positions, algebra.apply(Op::divide, {span, last})});
    return algebra.apply(Op::select, {algebra.apply(Op::equal, {positions, last}), arguments[1],
                                      algebra.apply(Op::add, {offsets, arguments[0]})});
}

constexpr auto functions = std::to_array<Function>({
    {"sin(a)", 1, 1, Op::sin},
    {"cos(a)", 1, 1, Op::cos},
    {"tan(a)", 1, 1, Op::tan},
    {"asin(a)", 1, 1, Op::asin},
    {"acos(a)", 1, 1, Op::acos},
    {"atan(a)", 1, 1, Op::atan},
    {"atan2(y, x)", 2, 2, Op::atan2},
    {"sinh(a)", 1, 1, Op::sinh},
    {"cosh(a)", 1, 1, Op::cosh},
    {"tanh(a)", 1, 1, Op::tanh},
    {"exp(a)", 1, 1, Op::exp},
    {"expm1(a)", 1, 1, Op::expm1},
    {"log(a)", 1, 1, Op::log},
    {"log1p(a)", 1, 1, Op::log1p},
    {"log2(a)", 1, 1, Op::log2},
    {"log10(a)", 1, 1, Op::log10},
    {"sqrt(a)", 1, 1, Op::sqrt},
    {"hypot(a, b)", 2, 2, Op::hypot},
    {"abs(a)", 1, 1, Op::abs},
    {"sign(a)", 1, 1, Op::sign},
    {"floor(a)", 1, 1, Op::floor},
    {"ceil(a)", 1, 1, Op::ceil},
    {"round(a)", 1, 1, Op::round},
    {"where(condition, a, b)", 3, 3, Op::select},
    {"clip(a, low, high)", 3, 3, {}, clip},
    {"min(a) or min(a, b, ...)", 1, any_number, {}, extreme<Op::minimum>},
    {"max(a) or max(a, b, ...)", 1, any_number, {}, extreme<Op::maximum>},
    {"sum(a) or sum(a, axis)", 1, 2, {}, reduction<Op::add>, true},
    {"prod(a) or prod(a, axis)", 1, 2, {}, reduction<Op::multiply>, true},
    {"mean(a) or mean(a, axis)", 1, 2, {}, mean, true},
    {"std(a) or std(a, axis)", 1, 2, {}, deviation, true},
    {"len(a)", 1, 1, {}, length_of},
    {"cumsum(a)", 1, 1, {}, cumsum},
    {"interp(x, xs, ys)", 3, 3, {}, interp},
    {"stack(a, b, ...)", 1, any_number, {}, stack},
    {"permutation(n, seed)", 2, 2, {}, shuffled},
    {"norm(a)", 1, 1, {}, norm},
    {"argmin(a)", 1, 1, {}, position_of<Op::minimum>},
    {"argmax(a)", 1, 1, {}, position_of<Op::maximum>},
    {"dot(a, b)", 2, 2, {}, dot},
    {"outer(a, b)", 2, 2, {}, outer},
    {"cconv(a, b)", 2, 2, {}, cconv},
    {"transpose(a)", 1, 1, {}, transpose},
    {"reshape(a, rows, columns)", 2, 33, {}, reshape},
    {"range(stop) or range(start, stop, step)", 1, 3, {}, range<true>},
    {"arange(stop) or arange(start, stop, step)", 1, 3, {}, range<false>},
    {"linspace(first, last, count)", 3, 3, {}, linspace},
    {"eye(n)", 1, 1, {}, eye},
    {"ones(n) or ones(rows, columns)", 1, 32, {}, filled<1>},
    {"zeros(n) or zeros(rows, columns)", 1, 32, {}, filled<0>},
});

const Function* look_up(std::string_view name) {
    for (const Function& function : functions) {
        if (function.name() == name) return &function;
    }
    return nullptr;
}

}  // namespace

bool is_function(std::string_view name) { return look_up(name) != nullptr; }

const Function& find_function(std::string_view name) {
    if (const Function* function = look_up(name)) return *function;
    std::vector<std::string> names;
    for (const Function& function : functions) names.emplace_back(function.name());
    const std::string_view habit = remedy_for_function(name);
    std::string remedy = habit.empty() ? did_you_mistype(name, names) : fmt::format("\n{}", habit);
    if (remedy.empty()) {
        remedy =
            fmt::format("\nan index goes in square brackets, as in x[0], and a product needs '*'\nthe functions are {}",
                        fmt::join(names, " "));
    }
    throw Mistake(fmt::format("unknown function '{}'{}", name, remedy));
}

const Function& find_pointer_function(std::string_view name) {
    if (name == pointer_normalize.name()) return pointer_normalize;
    if (const Function* function = look_up(name)) return *function;
    throw Mistake(
        fmt::format("unknown function '{}'{}\npointers have dot(a, b) and normalize(a); a * b binds, and ~a inverts",
                    name, did_you_mistype(name.substr(name.rfind('.') + 1), {"dot", "normalize"})));
}

void check_argument_count(const Function& function, std::size_t count) {
    if (count >= function.fewest_arguments && count <= function.most_arguments) return;
    throw Mistake(
        fmt::format("{} cannot take {}\nwrite {}", function.name(), counted(count, "argument"), function.usage));
}

}  // namespace nefsim::expr
