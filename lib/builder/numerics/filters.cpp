#include "builder/numerics/filters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "builder/numerics/cascade.hpp"
#include "builder/numerics/linear_algebra.hpp"

namespace nefsim::numerics {
namespace {

using types::Object;

constexpr std::size_t highest_order = 512;
constexpr double most_taps = 1e8;

ir::Dynamics alpha(double tau, double dt) {
    const double h = dt / tau;
    if (!std::isfinite(h)) return ir::FirstOrder{1};
    const double rate = -std::expm1(-h);
    const double p = std::exp(-h);
    const double direct = rate - h * p;
    return ir::StateSpace{.a = {-rate, 0, h * p, -rate}, .b = {rate, direct}, .c = {h * p, p}, .d = direct};
}

ir::Dynamics triangle(const Object& synapse, double dt) {
    const double count = std::nearbyint(synapse.number("t") / dt) + 1;
    if (count > most_taps) {
        throw Error(synapse.where, fmt::format("Triangle with t = {} s would remember {:g} steps\nthe limit is {:g}\n"
                                               "shorten t, or use Lowpass",
                                               synapse.number("t"), count, most_taps));
    }
    std::vector<double> taps(static_cast<std::size_t>(count));
    for (std::size_t j = 0; j < taps.size(); ++j)
        taps[j] = (count - static_cast<double>(j)) / (count * (count + 1) / 2);
    return ir::MovingSum{std::move(taps)};
}

Array scaled(Array matrix, double factor) {
    for (double& value : matrix.values) value *= factor;
    return matrix;
}

Array plus_identity(Array matrix, double amount = 1) {
    for (std::size_t i = 0; i < matrix.rows(); ++i) matrix(i, i) += amount;
    return matrix;
}

bool is_finite(const std::vector<double>& values) {
    return std::ranges::all_of(values, [](double value) { return std::isfinite(value); });
}

double absolute_sum(std::span<const double> values) {
    double sum = 0;
    for (const double value : values) sum += std::abs(value);
    return sum;
}

/// The mean of exp(a t) for t from 0 to 1, by a series on a short interval that is then doubled again and again.
Array mean_exponential(const Array& a) {
    const double norm = absolute_sum(a.values);
    const int doublings = norm > 0.25 ? std::min(std::ilogb(norm), 1100) + 3 : 0;
    Array step = scaled(a, std::ldexp(1.0, -doublings));
    Array mean = plus_identity(Array::filled(a.shape));
    // Input reaches the last state of a chain only in the term of its order, so the series must go well beyond that.
    for (std::size_t term = a.rows() + 16; term > 1; --term) {
        mean = plus_identity(scaled(multiply(step, mean), 1 / static_cast<double>(term)));
    }
    for (int i = 0; i < doublings; ++i) {
        mean = multiply(mean, plus_identity(scaled(multiply(step, mean), 0.5)));
        step = scaled(std::move(step), 2);
    }
    return mean;
}

/// Makes an analog system discrete. `a` stays less the identity throughout, so slow poles lose no digits.
Realization apply_method(Realization system, const Object& filter) {
    const std::string& method = filter.word("method");
    if (method == "zoh") {
        const Array mean = mean_exponential(system.a);
        return {multiply(mean, system.a), multiply(mean, system.b), system.c, system.d};
    }
    const double weight = method == "euler" ? 0 : method == "bilinear" ? 0.5 : 1;
    Array implicit = plus_identity(scaled(system.a, -weight));
    if (!invert(implicit)) {
        throw Error(filter.where,
                    fmt::format("LinearFilter has a pole that the method \"{}\" sends to infinity at this "
                                "dt\nuse \"zoh\"",
                                method));
    }
    const Array b = multiply(implicit, system.b);
    return {multiply(implicit, system.a), b, multiply(system.c, implicit),
            system.d + weight * multiply(system.c, b).values[0]};
}

/// A digital filter with all its poles at 0. Without feed-through it comes one step early, like every other.
ir::MovingSum finite_response(const types::TransferFunction& function) {
    const std::size_t lag = function.denominator.size() - function.numerator.size();
    std::vector<double> taps = function.numerator;
    if (lag > 1) taps.insert(taps.begin(), lag - 1, 0);
    return {std::move(taps)};
}

/// A digital filter as a line of delays. That suits long ones with weak feedback, such as combs, better than a cascade.
Realization realize_as_delay_line(const types::TransferFunction& function) {
    const std::vector<double>& denominator = function.denominator;
    const std::size_t order = denominator.size() - 1;
    std::vector<double> numerator = function.numerator;
    numerator.insert(numerator.begin(), denominator.size() - numerator.size(), 0);
    Realization system{plus_identity(Array::filled({order, order}), -1), Array::filled({order, 1}),
                       Array::filled({1, order}), numerator[0]};
    for (std::size_t i = 0; i < order; ++i) {
        system.a(i, 0) -= denominator[i + 1];
        if (i + 1 < order) system.a(i, i + 1) = 1;
        system.b.values[i] = numerator[i + 1] - system.d * denominator[i + 1];
    }
    system.c.values[0] = 1;
    return system;
}

[[noreturn]] void refuse_overflow(const Object& filter) {
    throw Error(filter.where, "LinearFilter overflows within one step\ncheck the scale and the signs of num and den");
}

ir::Dynamics linear_filter(const Object& filter, double dt) {
    const types::TransferFunction function = types::transfer_function(filter);
    const std::span feedback = std::span(function.denominator).subspan(1);
    const bool analog = filter.flag("analog");
    if (!is_finite(function.numerator) || !is_finite(function.denominator)) refuse_overflow(filter);
    if (function.numerator.empty()) return ir::MovingSum{{0}};
    if (feedback.empty() || (!analog && absolute_sum(feedback) == 0)) {
        return finite_response(function);
    }
    if (feedback.size() > highest_order) {
        throw Error(filter.where, fmt::format("LinearFilter has the order {}\nthe limit is {}, except for a digital "
                                              "filter whose den is [1, 0, 0, ...]",
                                              feedback.size(), highest_order));
    }
    const bool feeds_back_weakly = !analog && absolute_sum(feedback) <= 1;
    Realization system = feeds_back_weakly ? realize_as_delay_line(function) : realize_as_cascade(function, analog, dt);
    if (analog) system = apply_method(std::move(system), filter);
    if (system.d == 0) {
        // Without feed-through the output is read from the new state.
        system.d = multiply(system.c, system.b).values[0];
        system.c = multiply(system.c, plus_identity(system.a));
    }
    if (!is_finite(system.a.values) || !is_finite(system.c.values) || !std::isfinite(system.d)) refuse_overflow(filter);
    return ir::StateSpace{system.a.values, system.b.values, system.c.values, system.d};
}

}  // namespace

ir::Dynamics discretize(const Object& synapse, double dt) {
    if (synapse.is("Lowpass")) {
        const double tau = synapse.number("tau");
        return ir::FirstOrder{tau > 0 ? -std::expm1(-dt / tau) : 1};
    }
    if (synapse.is("Alpha")) return alpha(synapse.number("tau"), dt);
    return synapse.is("Triangle") ? triangle(synapse, dt) : linear_filter(synapse, dt);
}

}  // namespace nefsim::numerics
