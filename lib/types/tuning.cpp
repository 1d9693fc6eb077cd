// From max_rates and intercepts to gains and biases, and back.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/linspace.hpp"
#include "types/equations.hpp"
#include "types/neuron_model.hpp"

namespace nefsim::types {
namespace {

using Values = std::span<const double>;

/// Applies a formula of two numbers, which gives two numbers, to each neuron.
template <class Result, class Formula>
Result for_each_neuron(Values a, Values b, Formula formula) {
    std::vector<double> first(a.size()), second(a.size());
    for (std::size_t i = 0; i < a.size(); ++i) std::tie(first[i], second[i]) = formula(a[i], b[i]);
    return {std::move(first), std::move(second)};
}

void check_below_refractory_limit(const Object& neuron, Values max_rates) {
    const double tau_ref = neuron.number("tau_ref");
    const double highest = std::ranges::max(max_rates);
    if (tau_ref == 0 || highest < 1 / tau_ref) return;
    throw Error(neuron.where,
                fmt::format("max_rates asks for rates up to {:g} Hz\n{} neurons with tau_ref = {} s always "
                            "fire below {:g} Hz\nlower max_rates, or set tau_ref below {:g} s",
                            highest, neuron.name(), tau_ref, 1 / tau_ref, 1 / highest));
}

GainBias rectified_linear_forward(const Object& /*neuron*/, Values max_rates, Values intercepts) {
    return for_each_neuron<GainBias>(max_rates, intercepts, [](double rate, double intercept) {
        const double gain = rate / (1 - intercept);
        return std::pair{gain, -intercept * gain};
    });
}

Tuning rectified_linear_converse(const Object& /*neuron*/, Values gains, Values biases) {
    return for_each_neuron<Tuning>(gains, biases, [](double gain, double bias) {
        return std::pair{gain + bias, -bias / gain};
    });
}

GainBias sigmoid_forward(const Object& neuron, Values max_rates, Values intercepts) {
    check_below_refractory_limit(neuron, max_rates);
    const double tau_ref = neuron.number("tau_ref");
    if (const double lowest = std::ranges::min(max_rates); lowest <= 0.5 / tau_ref) {
        throw Error(neuron.where,
                    fmt::format("max_rates asks for rates down to {:g} Hz\nSigmoid neurons with tau_ref = "
                                "{} s already fire at {:g} Hz at their intercept\nraise max_rates or tau_ref",
                                lowest, tau_ref, 0.5 / tau_ref));
    }
    return for_each_neuron<GainBias>(max_rates, intercepts, [&](double rate, double intercept) {
        const double top_current = -std::log(1 / (tau_ref * rate) - 1);
        const double gain = top_current / (1 - intercept);
        return std::pair{gain, top_current - gain};
    });
}

Tuning sigmoid_converse(const Object& neuron, Values gains, Values biases) {
    const double tau_ref = neuron.number("tau_ref");
    return for_each_neuron<Tuning>(gains, biases, [&](double gain, double bias) {
        return std::pair{1 / (tau_ref * (1 + std::exp(-gain - bias))), -bias / gain};
    });
}

GainBias tanh_forward(const Object& neuron, Values max_rates, Values intercepts) {
    check_below_refractory_limit(neuron, max_rates);
    const double tau_ref = neuron.number("tau_ref");
    return for_each_neuron<GainBias>(max_rates, intercepts, [&](double rate, double intercept) {
        const double gain = std::atanh(rate * tau_ref) / (1 - intercept);
        return std::pair{gain, -intercept * gain};
    });
}

Tuning tanh_converse(const Object& neuron, Values gains, Values biases) {
    const double tau_ref = neuron.number("tau_ref");
    return for_each_neuron<Tuning>(gains, biases, [&](double gain, double bias) {
        return std::pair{std::tanh(gain + bias) / tau_ref, -bias / gain};
    });
}

GainBias lif_forward(const Object& neuron, Values max_rates, Values intercepts) {
    check_below_refractory_limit(neuron, max_rates);
    const double tau_rc = neuron.number("tau_rc");
    const double tau_ref = neuron.number("tau_ref");
    return for_each_neuron<GainBias>(max_rates, intercepts, [&](double rate, double intercept) {
        const double top_current = 1 / (1 - std::exp((tau_ref - 1 / rate) / tau_rc));
        const double gain = (top_current - 1) / (1 - intercept);
        return std::pair{gain, 1 - intercept * gain};
    });
}

Tuning lif_converse(const Object& neuron, Values gains, Values biases) {
    const double tau_rc = neuron.number("tau_rc");
    const double tau_ref = neuron.number("tau_ref");
    return for_each_neuron<Tuning>(gains, biases, [&](double gain, double bias) {
        return std::pair{1 / (tau_ref - tau_rc * std::log1p(-1 / (gain + bias))), (1 - bias) / gain};
    });
}

/// The number of currents at which a rate curve is looked at.
constexpr std::size_t grid_size = 101;

/// One neuron's rate curve, tabulated from its threshold to the highest rate that is asked for.
class InverseCurve {
public:
    /// The table reaches `preferred_rate` if the neuron can, and else `needed_rate`.
    InverseCurve(const Object& neuron, std::size_t index, double preferred_rate, double needed_rate)
        : neuron_(neuron), index_(index) {
        std::optional<double> threshold, preferred, needed;
        for (int reach = 10; reach <= widest_reach && !(threshold && preferred); reach *= 2) {
            tabulate(-reach, reach);
            if (!threshold) threshold = last_silent_current();
            if (!preferred) preferred = first_current_reaching(preferred_rate);
            if (!needed) needed = first_current_reaching(needed_rate);
        }
        if (!threshold) refuse("intercepts cannot be met", "are never silent");
        if (!needed) refuse(fmt::format("max_rates asks for {:g} Hz", needed_rate), "never fire that fast");
        tabulate(*threshold, preferred.value_or(*needed));
    }

    double threshold() const { return currents_.front(); }

    double current_for(double rate) const {
        if (rate > rates_.back()) return currents_.back();
        for (std::size_t i = grid_size; i-- > 0;) {
            if (!(rates_[i] <= rate)) continue;
            if (i + 1 == grid_size) return currents_[i];
            return (currents_[i + 1] - currents_[i]) / (rates_[i + 1] - rates_[i]) * (rate - rates_[i]) + currents_[i];
        }
        return currents_.front();
    }

private:
    static constexpr int widest_reach = 5120;

    void tabulate(double low, double high) {
        currents_ = linspace(low, high, grid_size);
        rates_ = currents_;
        if (neuron_.equations) {
            equation_rates(*neuron_.equations, rates_, index_, 1);
        } else {
            currents_to_rates(neuron_, rates_, 1);
        }
    }

    std::optional<double> last_silent_current() const {
        for (std::size_t i = grid_size; i-- > 0;) {
            if (rates_[i] <= 0) return currents_[i];
        }
        return {};
    }

    std::optional<double> first_current_reaching(double rate) const {
        for (std::size_t i = 0; i < grid_size; ++i) {
            if (rates_[i] >= rate) return currents_[i];
        }
        return {};
    }

    [[noreturn]] void refuse(std::string_view found, std::string_view reason) const {
        throw Error(neuron_.where,
                    fmt::format("{0}\n{1} neurons {2} for currents from -{3} to {3}\nchange the tuning or "
                                "the type, or give gain and bias instead",
                                found, neuron_.name(), reason, widest_reach));
    }

    const Object& neuron_;
    std::size_t index_;
    std::vector<double> currents_;
    std::vector<double> rates_;
};

bool curves_differ(const Object& neuron) {
    const auto varies = [](const NamedValues& entry) { return entry.values->size() > 1; };
    return neuron.equations && (std::ranges::any_of(neuron.equations->parameters, varies) ||
                                std::ranges::any_of(neuron.equations->state, varies));
}

GainBias numerical_forward(const Object& neuron, Values max_rates, Values intercepts) {
    check_per_neuron_values(neuron, max_rates.size());
    const double highest = std::ranges::max(max_rates);
    const bool one_each = curves_differ(neuron);
    std::optional<InverseCurve> curve;
    std::size_t index = 0;
    return for_each_neuron<GainBias>(max_rates, intercepts, [&](double rate, double intercept) {
        if (one_each || !curve) curve.emplace(neuron, index++, highest, one_each ? rate : highest);
        const double top_current = curve->current_for(rate);
        const double gain = (top_current - curve->threshold()) / (1 - intercept);
        return std::pair{gain, top_current - gain};
    });
}

Tuning numerical_converse(const Object& neuron, Values gains, Values biases) {
    const std::size_t count = gains.size();
    const std::vector<double> points = linspace(-1, 1, grid_size);
    std::vector<double> rates(count), intercepts(count, -1);
    std::vector<bool> has_fired(count);
    for (std::size_t point = 0; point < grid_size; ++point) {
        for (std::size_t i = 0; i < count; ++i) rates[i] = gains[i] * points[point] + biases[i];
        currents_to_rates(neuron, rates, count);
        for (std::size_t i = 0; i < count; ++i) {
            if (has_fired[i] || !(rates[i] > 0)) continue;
            has_fired[i] = true;
            if (point > 0) intercepts[i] = points[point - 1];
        }
    }
    return {std::move(rates), std::move(intercepts)};
}

TuningFormulas formulas_of(const Object& source) {
    if (source.equations || !source.type->neuron->tuning) return {numerical_forward, numerical_converse};
    return *source.type->neuron->tuning;
}

}  // namespace

const TuningFormulas rectified_linear_tuning{rectified_linear_forward, rectified_linear_converse};
const TuningFormulas sigmoid_tuning{sigmoid_forward, sigmoid_converse};
const TuningFormulas tanh_tuning{tanh_forward, tanh_converse};
const TuningFormulas lif_tuning{lif_forward, lif_converse};

GainBias gain_bias(const Object& neuron, Values max_rates, Values intercepts) {
    if (const double highest = std::ranges::max(intercepts); highest >= 1) {
        throw Error(neuron.where, fmt::format("intercepts reach {:g}\na neuron must start to fire inside the radius, "
                                              "which is 1 in these units\nkeep intercepts below 1",
                                              highest));
    }
    const Object& source = rate_source(neuron);
    GainBias result = formulas_of(source).forward(source, max_rates, intercepts);
    for (std::size_t i = 0; i < result.gain.size(); ++i) {
        if (fields::above(0).contains(result.gain[i])) continue;
        throw Error(neuron.where, fmt::format("max_rates asks for {:g} Hz from neuron {}\nno positive gain gives {} "
                                              "neurons that rate\nraise max_rates, or give gain and bias instead",
                                              max_rates[i], i, source.name()));
    }
    return result;
}

Tuning tuning(const Object& neuron, Values gain, Values bias) {
    const Object& source = rate_source(neuron);
    return formulas_of(source).converse(source, gain, bias);
}

}  // namespace nefsim::types
