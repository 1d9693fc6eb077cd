#pragma once
#include <variant>

#include "ir/checker.hpp"

namespace nefsim::ir {

/// y += rate * (u - y), as Lowpass is. A rate of 1 passes u on.
struct FirstOrder {
    static constexpr const char* kind = "FirstOrder";
    double rate = 1;
    NEFSIM_FIELDS(rate)
    auto operator<=>(const FirstOrder&) const = default;
};

/// y = c x + d u, and then x += a x + b u: `a` is the transition matrix less the identity, which keeps slow poles
/// accurate in float32.
struct StateSpace {
    static constexpr const char* kind = "StateSpace";
    std::vector<double> a;  // order x order, by rows
    std::vector<double> b, c;
    double d = 0;
    NEFSIM_FIELDS(a, b, c, d)
    auto operator<=>(const StateSpace&) const = default;
};

/// y[k] = sum over j of taps[j] * u[k - j].
struct MovingSum {
    static constexpr const char* kind = "MovingSum";
    std::vector<double> taps;
    NEFSIM_FIELDS(taps)
    auto operator<=>(const MovingSum&) const = default;
};

/// y[k] = u[k - steps], with steps >= 1.
struct DelayLine {
    static constexpr const char* kind = "DelayLine";
    std::uint32_t steps = 1;
    NEFSIM_FIELDS(steps)
    auto operator<=>(const DelayLine&) const = default;
};

using Dynamics = std::variant<FirstOrder, StateSpace, MovingSum, DelayLine>;

/// A linear filter on each element, starting from zero. Its output already depends on the input of the same step, so
/// the target of a synapse reads it delayed.
struct Filter {
    static constexpr const char* kind = "Filter";
    static constexpr bool reads_fixed_point = true;
    Dynamics dynamics;
    Input input;
    Output output;
    NEFSIM_FIELDS(dynamics, input, output)

    bool is_delay() const { return std::holds_alternative<DelayLine>(dynamics); }
    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        if (const auto* system = std::get_if<StateSpace>(&dynamics)) {
            const std::size_t order = system->b.size();
            check.require(system->a.size() == order * order && system->c.size() == order,
                          "has matrices of unequal orders");
        }
        check.require(dynamics != Dynamics(MovingSum()) && dynamics != Dynamics(DelayLine{0}), "has no history");
        is_delay() ? check.same_values(input, output) : check.output(output, input.size);
    }
};

}  // namespace nefsim::ir
