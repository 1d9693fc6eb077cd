// The built-in synapses: how each is made discrete, then the entries.
#include "types/synapses.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "numerics/cascade.hpp"
#include "numerics/linear_algebra.hpp"
#include "types/catalog.hpp"

namespace nefsim::types {

struct SynapseModel {
    Behaviour<ir::Dynamics(const Object&, double dt)> discretize;
};

namespace {

using namespace fields;
using namespace numerics;

constexpr std::size_t highest_order = 512;
constexpr double most_taps = 1e8;

ir::Dynamics exponential_decay(const Object& synapse, double dt) {
    const double tau = synapse.number("tau");
    return ir::FirstOrder{tau > 0 ? -std::expm1(-dt / tau) : 1};
}

ir::Dynamics alpha(const Object& synapse, double dt) {
    const double h = dt / synapse.number("tau");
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

std::vector<double> without_leading(std::vector<double> coefficients, double negligible) {
    const auto first = std::ranges::find_if(coefficients, [&](double c) { return std::abs(c) > negligible; });
    coefficients.erase(coefficients.begin(), first);
    return coefficients;
}

TransferFunction transfer_function(const Object& linear_filter) {
    std::vector<double> numerator = linear_filter.array("num")->values;
    std::vector<double> denominator = without_leading(linear_filter.array("den")->values, 0);
    if (denominator.empty()) return {};
    const double leading = denominator.front();
    for (double& c : numerator) c /= leading;
    for (double& c : denominator) c /= leading;
    return {without_leading(std::move(numerator), 1e-14), std::move(denominator)};
}

Verdict check_linear_filter(const Object& filter) {
    const auto [numerator, denominator] = transfer_function(filter);
    if (denominator.empty()) return Complaint{"den", "must not be all zero"};
    if (numerator.size() > denominator.size()) {
        return Complaint{"num", fmt::format("has degree {}, but den has degree {}\nsuch a filter would need future "
                                            "input\nadd poles to den, or shorten num",
                                            numerator.size() - 1, denominator.size() - 1)};
    }
    if (filter.flag("analog") && filter.word("method") == "gbt") {
        return Complaint{"method",
                         "cannot be \"gbt\", since there is no field for its weight\nuse \"euler\" (weight "
                         "0), \"bilinear\" (1/2) or \"backward_diff\" (1)"};
    }
    return {};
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
ir::MovingSum finite_response(const TransferFunction& function) {
    const std::size_t lag = function.denominator.size() - function.numerator.size();
    std::vector<double> taps = function.numerator;
    if (lag > 1) taps.insert(taps.begin(), lag - 1, 0);
    return {std::move(taps)};
}

/// A digital filter as a line of delays. That suits long ones with weak feedback, such as combs, better than a cascade.
Realization realize_as_delay_line(const TransferFunction& function) {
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
    const TransferFunction function = transfer_function(filter);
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

void add_synapses(Catalog& catalog) {
    const auto add = [&](Type type, SynapseModel model) {
        type.synapse = std::make_shared<const SynapseModel>(std::move(model));
        catalog.add(Category::synapse, std::move(type));
    };
    const Field tau = number("tau", required, at_least(0), "The time constant in seconds; 0 passes the input on");

    add({.name = "Lowpass", .description = "An exponential decay: 1 / (tau s + 1).", .fields = {tau}},
        {.discretize = exponential_decay});
    add({.name = "Alpha", .description = "A rise and a decay: 1 / (tau s + 1)^2.", .fields = {tau}},
        {.discretize = alpha});
    add({.name = "LinearFilter",
         .description = "Any rational transfer function.",
         .fields = {array("num", required, {1, 1}, "The numerator's coefficients, the highest power first"),
                    array("den", required, {1, 1}, "The denominator's coefficients, the highest power first"),
                    flag("analog", true, "Whether these are powers of s, not of z"),
                    word("method", {"zoh", "euler", "bilinear", "backward_diff", "gbt"},
                         "How an analog filter is made discrete; gbt is refused")},
         .check = check_linear_filter},
        {.discretize = linear_filter});
    add({.name = "Triangle",
         .description = "A moving average whose weights fall in a straight line with age.",
         .fields = {number("t", required, at_least(0), "The length of the window in seconds")}},
        {.discretize = triangle});
}

ir::Dynamics discretize(const Object& synapse, double dt) { return synapse.type->synapse->discretize(synapse, dt); }

}  // namespace nefsim::types
