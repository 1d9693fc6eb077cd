// From max_rates and intercepts to gains and biases, and back.
#include <fmt/format.h>

#include <algorithm>

#include "support/linspace.hpp"
#include "types/rate_curves.hpp"

namespace nefsim::types {
namespace {

using Values = std::span<const double>;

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
        if (!threshold) refuse("intercepts", "cannot be met", "are never silent");
        if (!needed) refuse("max_rates", fmt::format("asks for {:g} Hz", needed_rate), "never fire that fast");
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

    [[noreturn]] void refuse(const char* field, std::string_view found, std::string_view reason) const {
        throw bad_tuning(neuron_, field,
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
    const auto varies = [](const ir::NamedValues& entry) { return entry.values->size() > 1; };
    return neuron.equations && std::ranges::any_of(neuron.equations->parameters, varies);
}

/// The currents between which a neuron's tuning lies.
struct Currents {
    std::vector<double> at_intercept;
    std::vector<double> at_radius;
};

Currents invert_numerically(const Object& neuron, Values max_rates) {
    const double highest = std::ranges::max(max_rates);
    const bool one_each = curves_differ(neuron);
    std::optional<InverseCurve> curve;
    Currents currents;
    for (std::size_t i = 0; i < max_rates.size(); ++i) {
        if (one_each || !curve) curve.emplace(neuron, i, highest, one_each ? max_rates[i] : highest);
        currents.at_intercept.push_back(curve->threshold());
        currents.at_radius.push_back(curve->current_for(max_rates[i]));
    }
    return currents;
}

Currents invert_by(const InverseFormula& formula, const Object& neuron, Values max_rates) {
    Currents currents{std::vector(max_rates.size(), formula.threshold), {max_rates.begin(), max_rates.end()}};
    formula.currents(neuron, currents.at_radius);
    return currents;
}

Tuning measure_tuning(const Object& neuron, Values gains, Values biases) {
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

const InverseFormula* formula_of(const Object& source) {
    return !source.equations && source.type->neuron->inverse.currents ? &source.type->neuron->inverse : nullptr;
}

}  // namespace

Error bad_tuning(const Object& neuron, const std::string& field, const std::string& message) {
    return {neuron.where, field + " " + message, Fault::wrong_value, field};
}

GainBias gain_bias(const Object& neuron, Values max_rates, Values intercepts) {
    if (const double highest = std::ranges::max(intercepts); highest >= 1) {
        throw bad_tuning(neuron, "intercepts",
                         fmt::format("reach {:g}\na neuron must start to fire inside the radius, "
                                     "which is 1 in these units\nkeep intercepts below 1",
                                     highest));
    }
    const Object& source = rate_source(neuron);
    const InverseFormula* formula = formula_of(source);
    const auto [threshold, top] =
        formula ? invert_by(*formula, source, max_rates) : invert_numerically(source, max_rates);
    const bool from_top = !formula || formula->bias_from_top;
    GainBias result{std::vector<double>(top.size()), std::vector<double>(top.size())};
    for (std::size_t i = 0; i < top.size(); ++i) {
        const double gain = result.gain[i] = (top[i] - threshold[i]) / (1 - intercepts[i]);
        result.bias[i] = from_top ? top[i] - gain : threshold[i] - intercepts[i] * gain;
        if (fields::above(0).contains(gain)) continue;
        throw bad_tuning(neuron, "max_rates",
                         fmt::format("asks for {:g} Hz from neuron {}\nno positive gain gives {} "
                                     "neurons that rate\nraise max_rates, or give gain and bias instead",
                                     max_rates[i], i, source.name()));
    }
    return result;
}

Tuning tuning(const Object& neuron, Values gain, Values bias) {
    const Object& source = rate_source(neuron);
    const InverseFormula* formula = formula_of(source);
    if (!formula) return measure_tuning(source, gain, bias);
    Tuning result;
    for (std::size_t i = 0; i < gain.size(); ++i) {
        result.max_rates.push_back(gain[i] + bias[i]);
        result.intercepts.push_back((formula->threshold - bias[i]) / gain[i]);
    }
    currents_to_rates(source, result.max_rates, gain.size());
    const double amplitude = amplitude_of(source);
    for (double& rate : result.max_rates) rate /= amplitude;
    return result;
}

}  // namespace nefsim::types
