#include "builder/numerics/solvers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "builder/numerics/linear_algebra.hpp"
#include "builder/numerics/nonnegative.hpp"
#include "support/vector_math.hpp"
#include "types/registry.hpp"

namespace nefsim::numerics {
namespace {

using types::Object;

struct Extremes {
    double largest = 0;
    double magnitude = 0;
    bool finite = true;
};

NEFSIM_VECTORIZED Extremes extremes_of(const Array& activities) {
    // A lane for each of several vectors, since one running maximum would wait on itself.
    constexpr std::size_t lanes = 32;
    const std::vector<double>& values = activities.values;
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

std::span<double> row_of(Array& matrix, std::size_t row) { return {&matrix(row, 0), matrix.columns()}; }

/// The Gram matrix with the ridge term of noise of these deviations: one for all neurons, or one each.
Array ridge_matrix(const Array& activities, const std::vector<double>& sigma, Transpose form = Transpose::no) {
    Array matrix = gram(activities, form);
    for (std::size_t i = 0; i < matrix.rows(); ++i) {
        const double deviation = sigma[sigma.size() == 1 ? 0 : i];
        matrix(i, i) += static_cast<double>(activities.rows()) * (deviation * deviation);
    }
    return matrix;
}

/// For each neuron, `scale` times the root of the fraction of points at which it counts as active.
template <class IsActive>
std::vector<double> sigma_by_activity(const Array& activities, double scale, IsActive is_active) {
    std::vector<double> sigma(activities.columns());
    for (std::size_t point = 0; point < activities.rows(); ++point) {
        const double* rates = &activities.values[point * sigma.size()];
#pragma omp simd
        for (std::size_t i = 0; i < sigma.size(); ++i) sigma[i] += is_active(rates[i]) ? 1.0 : 0.0;
    }
    for (double& count : sigma) count = scale * std::sqrt(count / static_cast<double>(activities.rows()));
    return sigma;
}

class Ridge : public Decoding {
public:
    Ridge(const Object& solver, ArrayPtr activities, const std::vector<double>& sigma)
        : activities_(std::move(activities)),
          over_points_(activities_->rows() < activities_->columns() && sigma.size() == 1),
          factor_(ridge_matrix(*activities_, sigma, over_points_ ? Transpose::yes : Transpose::no)) {
        if (factor_cholesky(factor_) && std::isfinite(factor_.values.back())) return;
        throw Error(solver.where,
                    fmt::format("the equations of {} have no single solution\nsome neurons are silent, or too much "
                                "alike\nraise {}, or use Lstsq",
                                types::to_text(std::make_shared<const Object>(solver)), solver.type->fields[0].name));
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

class PseudoInverse : public Decoding {
public:
    PseudoInverse(const Array& activities, double rcond) : parts_(singular_values(activities)) {
        const double cutoff = rcond * parts_.values.front();
        for (double& value : parts_.values) value = value > cutoff ? 1 / value : 0;
    }

    Array solve(const Array& targets) const override {
        Array rows = multiply(targets, parts_.left, Transpose::yes);
        for (std::size_t i = 0; i < rows.size(); ++i) rows.values[i] *= parts_.values[i % rows.columns()];
        return multiply(rows, parts_.right);
    }

private:
    SingularValues parts_;  // with the values inverted
};

/// By cyclic coordinate descent on the normal equations.
class ElasticNet : public Decoding {
public:
    ElasticNet(const Object& solver, ArrayPtr activities, double largest)
        : activities_(std::move(activities)),
          matrix_(symmetrized(ridge_matrix(*activities_, {std::sqrt(solver.number("l2")) * largest}))),
          penalty_(solver.number("l1") * largest * static_cast<double>(activities_->rows())),
          most_passes_(solver.count("max_iter")) {}

    Array solve(const Array& targets) const override {
        Array residuals = multiply(targets, *activities_, Transpose::yes);
        Array rows = Array::filled(residuals.shape);
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            for (std::size_t pass = 0; pass < most_passes_ && improve(row_of(rows, row), row_of(residuals, row));)
                ++pass;
        }
        return rows;
    }

private:
    /// Returns whether the decoders are still moving.
    bool improve(std::span<double> decoders, std::span<double> residual) const {
        const std::size_t count = decoders.size();
        double largest = 0;
        double largest_change = 0;
        for (std::size_t i = 0; i < count; ++i) {
            const double* column = &matrix_.values[i * count];
            if (column[i] == 0) continue;
            const double pull = residual[i] + column[i] * decoders[i];
            const double best = std::copysign(std::max(std::abs(pull) - penalty_, 0.0), pull) / column[i];
            const double change = best - decoders[i];
            largest = std::max(largest, std::abs(best));
            if (change == 0) continue;
            largest_change = std::max(largest_change, std::abs(change));
            decoders[i] = best;
#pragma omp simd
            for (std::size_t j = 0; j < count; ++j) residual[j] -= change * column[j];
        }
        return largest_change > 1e-12 * largest;
    }

    ArrayPtr activities_;
    Array matrix_;
    double penalty_;
    std::size_t most_passes_;
};

Array select_columns(const Array& matrix, const std::vector<std::size_t>& columns) {
    Array selected = Array::filled({matrix.rows(), columns.size()});
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
        for (std::size_t i = 0; i < columns.size(); ++i) selected(row, i) = matrix(row, columns[i]);
    }
    return selected;
}

class Dropping : public Decoding {
public:
    Dropping(const Object& solver, ArrayPtr activities, RandomStream& stream)
        : activities_(std::move(activities)),
          first_(make_decoding(*solver.object("solver1"), activities_, stream)),
          second_solver_(solver.object("solver2")),
          fraction_(solver.number("drop")),
          stream_(stream) {}

    Array solve(const Array& targets) const override {
        const Array first = first_->solve(targets);
        const double threshold = smallest_kept(first.values);
        Array rows = Array::filled(first.shape);
        for (std::size_t row = 0; row < rows.rows(); ++row) {
            std::vector<std::size_t> kept;
            for (std::size_t i = 0; i < rows.columns(); ++i) {
                if (first(row, i) != 0 && std::abs(first(row, i)) >= threshold) kept.push_back(i);
            }
            if (kept.empty()) continue;
            const Array second = make_decoding(*second_solver_, share(select_columns(*activities_, kept)), stream_)
                                     ->solve(select_columns(targets, {row}));
            for (std::size_t i = 0; i < kept.size(); ++i) rows(row, kept[i]) = second.values[i];
        }
        return rows;
    }

private:
    double smallest_kept(std::vector<double> values) const {
        const auto dropped =
            static_cast<std::ptrdiff_t>(std::nearbyint(fraction_ * static_cast<double>(values.size())));
        if (dropped >= std::ssize(values)) return std::numeric_limits<double>::infinity();
        for (double& value : values) value = std::abs(value);
        std::ranges::nth_element(values, values.begin() + dropped);
        return values[dropped];
    }

    ArrayPtr activities_;
    std::unique_ptr<Decoding> first_;
    types::ObjectPtr second_solver_;
    double fraction_;
    RandomStream& stream_;
};

Array fit_each_row(const Array& vectors, Array targets) {
    Array rows = Array::filled({targets.rows(), vectors.rows()});
    for (std::size_t row = 0; row < rows.rows(); ++row) {
        std::ranges::copy(nonnegative_least_squares(vectors, row_of(targets, row)), &rows(row, 0));
    }
    return rows;
}

class Nonnegative : public Decoding {
public:
    explicit Nonnegative(const Array& activities) : by_neuron_(transposed(activities)) {}

    Array solve(const Array& targets) const override { return fit_each_row(by_neuron_, transposed(targets)); }

private:
    Array by_neuron_;
};

/// Minimises the residual of the ridge equations, not that of the targets.
class NonnegativeRidge : public Decoding {
public:
    NonnegativeRidge(ArrayPtr activities, const std::vector<double>& sigma)
        : activities_(std::move(activities)), matrix_(symmetrized(ridge_matrix(*activities_, sigma))) {}

    Array solve(const Array& targets) const override {
        Array positive = targets;
        for (double& value : positive.values) value = std::max(value, 0.0);
        return fit_each_row(matrix_, multiply(positive, *activities_, Transpose::yes));
    }

private:
    ArrayPtr activities_;
    Array matrix_;
};

std::unique_ptr<Decoding> noisy_ridge(const Object& solver, const Array& activities, double magnitude,
                                      RandomStream& stream) {
    const bool in_proportion = solver.is("LstsqMultNoise");
    const double noise = solver.number("noise");
    Array noisy = Array::filled(activities.shape);
    stream.fill_normal(noisy.values);
    for (std::size_t i = 0; i < noisy.size(); ++i) {
        const double rate = activities.values[i];
        noisy.values[i] = rate + noise * (in_proportion ? rate : magnitude) * noisy.values[i];
    }
    return std::make_unique<Ridge>(solver, share(std::move(noisy)), std::vector{0.0});
}

std::vector<double> ridge_sigma(const Object& solver, const Array& activities, const Extremes& extremes) {
    const double reg = solver.number("reg");
    if (solver.is("LstsqL2nz")) {
        auto sigma = sigma_by_activity(activities, reg * extremes.magnitude, [](double rate) { return rate != 0; });
        std::ranges::replace(sigma, 0.0, std::ranges::max(sigma));
        return sigma;
    }
    if (solver.is("NnlsL2nz")) {
        auto sigma = sigma_by_activity(activities, reg * extremes.largest, [](double rate) { return rate > 0; });
        std::ranges::replace(sigma, 0.0, 1.0);
        return sigma;
    }
    return {reg * extremes.largest};
}

}  // namespace

bool solver_draws(const Object& solver) {
    if (solver.is("LstsqDrop"))
        return solver_draws(*solver.object("solver1")) || solver_draws(*solver.object("solver2"));
    return solver.has_field("noise");
}

Digest solver_digest(const Object& solver) {
    Digest digest = Digest{}.add(solver.name());
    for (const types::Field& field : solver.type->fields) {
        if (field.name != "weights") digest.add(solver[field.name].digest());
    }
    return digest;
}

std::unique_ptr<Decoding> make_decoding(const Object& solver, ArrayPtr activities, RandomStream& stream) {
    const Extremes extremes = extremes_of(*activities);
    if (!extremes.finite) {
        throw Error(solver.where,
                    "some rates at the evaluation points are NaN or infinite\ncheck the neuron type's rate "
                    "curve, and the gain and bias");
    }
    if (solver.is("Lstsq")) return std::make_unique<PseudoInverse>(*activities, solver.number("rcond"));
    if (solver.is("LstsqL1")) return std::make_unique<ElasticNet>(solver, activities, extremes.largest);
    if (solver.is("LstsqDrop")) return std::make_unique<Dropping>(solver, activities, stream);
    if (solver.is("Nnls")) return std::make_unique<Nonnegative>(*activities);
    if (solver.has_field("noise")) return noisy_ridge(solver, *activities, extremes.magnitude, stream);
    const std::vector<double> sigma = ridge_sigma(solver, *activities, extremes);
    if (solver.name().starts_with("Nnls")) return std::make_unique<NonnegativeRidge>(activities, sigma);
    return std::make_unique<Ridge>(solver, activities, sigma);
}

}  // namespace nefsim::numerics
