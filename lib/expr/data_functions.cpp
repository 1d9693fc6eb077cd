#include "expr/data_functions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "expr/mistake.hpp"
#include "numerics/random_stream.hpp"

namespace nefsim::expr {
namespace {

/// For positions that are known to be in range.
Value values_at(Algebra& algebra, const Value& table, const Value& positions) {
    if (const std::vector<double>* known = algebra.known_values(positions); known != nullptr && known->size() == 1) {
        return algebra.view(table, positions.shape, static_cast<std::size_t>(known->front()), {});
    }
    return algebra.make({.kind = Node::Kind::take, .axis = {.length = table.size()}}, positions.shape,
                        std::array{table, positions});
}

/// A row or a column, as a CSV file gives it, serves too.
bool is_line(const Value& a) { return a.rank() > 0 && a.size() > 0 && std::ranges::max(a.shape) == a.size(); }

void check_points(const Algebra& algebra, const Value& xs, const Value& ys) {
    if (!is_line(xs) || !is_line(ys) || xs.size() != ys.size()) {
        throw Mistake(fmt::format("cannot interpolate between {} and {}\nxs and ys must be vectors of one length",
                                  describe(xs.shape), describe(ys.shape)));
    }
    const std::vector<double>* known = algebra.known_values(xs);
    for (std::size_t k = 1; known != nullptr && k < known->size(); ++k) {
        if ((*known)[k] >= (*known)[k - 1]) continue;
        throw Mistake(fmt::format("the xs of interp go from {} to {} at index {}\nthey must rise", (*known)[k - 1],
                                  (*known)[k], k));
    }
}

}  // namespace

Value running_sums(Algebra& algebra, const Value& a) {
    const std::size_t n = a.size();
    if (const std::vector<double>* known = algebra.known_values(a)) {
        Array sums = algebra.allocate({n});
        std::partial_sum(known->begin(), known->end(), sums.values.begin());
        return algebra.constant(share(std::move(sums)));
    }
    Value sums = algebra.reshape(a, {n});
    Array counting = algebra.allocate({n});
    std::iota(counting.values.begin(), counting.values.end(), 0.0);
    const Value places = algebra.constant(share(std::move(counting)));
    const Value zero = algebra.number(0);
    for (std::size_t span = 1; span < n; span *= 2) {  // each value then holds the last 2 * span
        const Value back = algebra.apply(Op::subtract, {places, algebra.number(static_cast<double>(span))});
        const Value earlier = values_at(algebra, sums, algebra.apply(Op::maximum, {back, zero}));
        const Value is_before_start = algebra.apply(Op::less, {back, zero});
        sums = algebra.apply(Op::add, {sums, algebra.apply(Op::select, {is_before_start, zero, earlier})});
    }
    return sums;
}

Value interpolate(Algebra& algebra, const Value& x, const Value& xs, const Value& ys) {
    check_points(algebra, xs, ys);
    const auto apply = [&](Op op, const Value& a, const Value& b) { return algebra.apply(op, {a, b}); };
    const auto number = [&](std::size_t whole) { return algebra.number(static_cast<double>(whole)); };
    const std::size_t last = xs.size() - 1;
    if (last == 0) return algebra.broadcast(algebra.reshape(ys, {}), x.shape);

    Value left = number(0);  // by bisection, the last segment that starts at or before x
    for (std::size_t step = std::bit_floor(last - 1); step > 0; step /= 2) {
        const Value further = apply(Op::minimum, apply(Op::add, left, number(step)), number(last - 1));
        left = algebra.apply(Op::select, {apply(Op::less_equal, values_at(algebra, xs, further), x), further, left});
    }
    const Value right = apply(Op::add, left, number(1));
    const Value x0 = values_at(algebra, xs, left);
    const Value x1 = values_at(algebra, xs, right);
    const Value y0 = values_at(algebra, ys, left);
    const Value y1 = values_at(algebra, ys, right);
    const Value slope = apply(Op::divide, apply(Op::subtract, y1, y0), apply(Op::subtract, x1, x0));
    const Value between = apply(Op::add, apply(Op::multiply, slope, apply(Op::subtract, x, x0)), y0);
    const Value up_to_end = algebra.apply(Op::select, {apply(Op::less_equal, x, x0), y0, between});
    return algebra.apply(Op::select, {apply(Op::greater_equal, x, x1), y1, up_to_end});
}

Value permutation(Algebra& algebra, std::size_t n, const Value& seed) {
    const std::ptrdiff_t whole = algebra.known_whole_number(seed, "the seed");
    if (whole < 0 || whole > UINT32_MAX) {
        throw Mistake(fmt::format("the seed is {}\nit must be from 0 to {}", whole, UINT32_MAX));
    }
    Array order = algebra.allocate({n});
    std::iota(order.values.begin(), order.values.end(), 0.0);
    numerics::RandomStream(static_cast<std::uint32_t>(whole)).shuffle_rows(order.values, 1);
    return algebra.constant(share(std::move(order)));
}

}  // namespace nefsim::expr
