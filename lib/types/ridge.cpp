#include "types/ridge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "support/vector_math.hpp"
#include "types/registry.hpp"

namespace nefsim::types {

using namespace numerics;

namespace {

/// Of noise with these deviations: one for all neurons, or one each.
std::vector<double> ridge_terms(std::vector<double> sigma, std::size_t points) {
    for (double& deviation : sigma) deviation = static_cast<double>(points) * (deviation * deviation);
    return sigma;
}

std::vector<double> count_active(std::span<const double> rates, std::size_t neurons, auto is_active) {
    std::vector<double> counts(neurons);
    for (std::size_t first = 0; first < rates.size(); first += neurons) {
#pragma omp simd
        for (std::size_t i = 0; i < neurons; ++i) counts[i] += is_active(rates[first + i]) ? 1.0 : 0.0;
    }
    return counts;
}

/// For each neuron, at how many points it counts as active. Empty if that does not matter.
std::vector<double> active_points(std::span<const double> rates, std::size_t neurons, Penalty penalty) {
    if (penalty == Penalty::by_activity) return count_active(rates, neurons, [](double rate) { return rate != 0; });
    if (penalty == Penalty::where_positive) return count_active(rates, neurons, [](double rate) { return rate > 0; });
    return {};
}

std::vector<double> sigma_for(const Object& solver, Penalty penalty, const Extremes& extremes,
                              std::vector<double> active, std::size_t points) {
    const bool by_activity = penalty == Penalty::by_activity;
    const double scale = solver.number("reg") * (by_activity ? extremes.magnitude : extremes.largest);
    if (penalty == Penalty::equal) return {scale};
    for (double& count : active) count = scale * std::sqrt(count / static_cast<double>(points));
    std::ranges::replace(active, 0.0, by_activity ? std::ranges::max(active) : 1.0);
    return active;
}

Error singular(const Object& solver) {
    return {solver.where, fmt::format("the equations of {} have no single solution\nsome neurons are silent, or too "
                                      "much alike\nraise {}, or use Lstsq",
                                      to_text(std::make_shared<const Object>(solver)), solver.type->fields[0].name)};
}

struct AcceleratedRidge : Decoding {
    std::unique_ptr<RidgeSystem> system;
    Array solve(const Array& targets) const override { return system->solve(targets); }
};

class Ridge : public Decoding {
public:
    Ridge(const Fit& fit, const std::vector<double>& sigma)
        : activities_(fit.activities),
          over_points_(activities_->rows() < activities_->columns() && sigma.size() == 1),
          factor_(ridge_matrix(*activities_, sigma, over_points_ ? Transpose::yes : Transpose::no)) {
        if (!factor_cholesky(factor_) || !std::isfinite(factor_.values.back())) throw singular(fit.solver);
    }

    Array solve(const Array& targets) const override {
        Array rows = over_points_ ? transposed(targets) : multiply(targets, *activities_, Transpose::yes);
        solve_cholesky(factor_, rows);
        return over_points_ ? multiply(rows, *activities_) : rows;
    }

private:
    ArrayPtr activities_;
    bool over_points_;  // the smaller, dual system: an equation for each point
    Array factor_;
};

}  // namespace

NEFSIM_VECTORIZED Extremes extremes_of(std::span<const double> values) {
    // A lane for each of several vectors, since one running maximum would wait on itself.
    constexpr std::size_t lanes = 32;
    std::array<double, lanes> high, low, poison{};
    high.fill(values[0]);
    low.fill(values[0]);
    const auto take = [&](std::size_t lane, double x) {
        high[lane] = x > high[lane] ? x : high[lane];
        low[lane] = x < low[lane] ? x : low[lane];
        poison[lane] += x * 0;
    };
    std::size_t first = 0;
    for (; first + lanes <= values.size(); first += lanes) {
#pragma omp simd
        for (std::size_t lane = 0; lane < lanes; ++lane) take(lane, values[first + lane]);
    }
    for (; first < values.size(); ++first) take(0, values[first]);
    const double largest = std::ranges::max(high);
    return {largest, std::max(largest, -std::ranges::min(low)),
            std::ranges::all_of(poison, [](double x) { return x == 0; })};
}

void require_finite(const Object& solver, const Extremes& extremes) {
    if (extremes.finite) return;
    throw Error(solver.where,
                "some rates at the evaluation points are NaN or infinite\ncheck the neuron type's rate curve, and the "
                "gain and bias");
}

std::vector<double> ridge_sigma(const Fit& fit, Penalty penalty) {
    const Array& rates = *fit.activities;
    return sigma_for(fit.solver, penalty, fit.extremes, active_points(rates.values, rates.columns(), penalty),
                     rates.rows());
}

Array ridge_matrix(const Array& activities, const std::vector<double>& sigma, Transpose form) {
    Array matrix = gram(activities, form);
    const std::vector<double> terms = ridge_terms(sigma, activities.rows());
    for (std::size_t i = 0; i < matrix.rows(); ++i) matrix(i, i) += terms[terms.size() == 1 ? 0 : i];
    return matrix;
}

std::unique_ptr<Decoding> ridge(const Fit& fit, const std::vector<double>& sigma) {
    return std::make_unique<Ridge>(fit, sigma);
}

std::unique_ptr<Decoding> accelerated_ridge(const Object& solver, Penalty penalty, const RowSource& activities,
                                            Accelerator& accelerator) {
    Extremes all{.largest = -std::numeric_limits<double>::infinity()};
    std::vector<double> active(activities.columns);
    std::mutex mutex;
    RowSource watched = activities;
    watched.fill = [&](std::size_t first, std::span<double> rates) {
        activities.fill(first, rates);
        const Extremes own = extremes_of(rates);
        const std::vector<double> counts = active_points(rates, active.size(), penalty);
        const std::scoped_lock lock(mutex);
        all = {std::max(all.largest, own.largest), std::max(all.magnitude, own.magnitude), all.finite && own.finite};
        for (std::size_t i = 0; i < counts.size(); ++i) active[i] += counts[i];
    };
    auto decoding = std::make_unique<AcceleratedRidge>();
    decoding->system = accelerator.load(watched, penalty == Penalty::equal && activities.rows < activities.columns);
    require_finite(solver, all);
    if (all.magnitude == 0) return nullptr;
    std::vector<double> sigma = sigma_for(solver, penalty, all, active, activities.rows);
    if (!decoding->system->factor(ridge_terms(std::move(sigma), activities.rows))) throw singular(solver);
    return decoding;
}

}  // namespace nefsim::types
