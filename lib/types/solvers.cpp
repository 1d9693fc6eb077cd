// The built-in solvers: the ways to decode, then the entries.
#include "types/solvers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "numerics/linear_algebra.hpp"
#include "numerics/nonnegative.hpp"
#include "support/progress.hpp"
#include "support/vector_math.hpp"
#include "types/catalog.hpp"

namespace nefsim::types {

using namespace numerics;

struct Extremes {
    double largest = 0;
    double magnitude = 0;
    bool finite = true;
};

/// What a solver is given before it sees any targets.
struct Fit {
    const Object& solver;
    ArrayPtr activities;
    Extremes extremes;
    RandomStream& stream;
};

struct SolverModel {
    Behaviour<std::unique_ptr<Decoding>(const Fit&)> prepare;  // null if the decoders are given
    bool draws = false;
    bool is_linear = true;  // in the targets
    enum class Ridge { none, equal, by_activity } ridge = Ridge::none;
};

namespace {

using namespace fields;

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

/// Of noise with these deviations: one for all neurons, or one each.
std::vector<double> ridge_terms(std::vector<double> sigma, std::size_t points) {
    for (double& deviation : sigma) deviation = static_cast<double>(points) * (deviation * deviation);
    return sigma;
}

Array ridge_matrix(const Array& activities, const std::vector<double>& sigma, Transpose form = Transpose::no) {
    Array matrix = gram(activities, form);
    const std::vector<double> terms = ridge_terms(sigma, activities.rows());
    for (std::size_t i = 0; i < matrix.rows(); ++i) matrix(i, i) += terms[terms.size() == 1 ? 0 : i];
    return matrix;
}

std::vector<double> equal_sigma(const Fit& fit) { return {fit.solver.number("reg") * fit.extremes.largest}; }

constexpr auto is_nonzero = [](double rate) { return rate != 0; };

/// For each neuron, at how many points it counts as active.
std::vector<double> count_active(std::span<const double> rates, std::size_t neurons, auto is_active) {
    std::vector<double> counts(neurons);
    for (std::size_t first = 0; first < rates.size(); first += neurons) {
#pragma omp simd
        for (std::size_t i = 0; i < neurons; ++i) counts[i] += is_active(rates[first + i]) ? 1.0 : 0.0;
    }
    return counts;
}

std::vector<double> sigma_by_activity(std::vector<double> counts, std::size_t points, double scale) {
    for (double& count : counts) count = scale * std::sqrt(count / static_cast<double>(points));
    return counts;
}

std::vector<double> sigma_of_nonzero(const std::vector<double>& counts, std::size_t points, double scale) {
    auto sigma = sigma_by_activity(counts, points, scale);
    std::ranges::replace(sigma, 0.0, std::ranges::max(sigma));
    return sigma;
}

std::vector<double> sigma_where_nonzero(const Fit& fit) {
    const Array& rates = *fit.activities;
    return sigma_of_nonzero(count_active(rates.values, rates.columns(), is_nonzero), rates.rows(),
                            fit.solver.number("reg") * fit.extremes.magnitude);
}

std::vector<double> sigma_where_positive(const Fit& fit) {
    const Array& rates = *fit.activities;
    auto sigma = sigma_by_activity(count_active(rates.values, rates.columns(), [](double rate) { return rate > 0; }),
                                   rates.rows(), equal_sigma(fit)[0]);
    std::ranges::replace(sigma, 0.0, 1.0);
    return sigma;
}

void require_finite(const Object& solver, const Extremes& extremes) {
    if (extremes.finite) return;
    throw Error(solver.where,
                "some rates at the evaluation points are NaN or infinite\ncheck the neuron type's rate curve, and the "
                "gain and bias");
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

class PseudoInverse : public Decoding {
public:
    explicit PseudoInverse(const Fit& fit) : parts_(singular_values(*fit.activities)) {
        const double cutoff = fit.solver.number("rcond") * parts_.values.front();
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
    explicit ElasticNet(const Fit& fit)
        : activities_(fit.activities),
          matrix_(symmetrized(ridge_matrix(*activities_, {std::sqrt(fit.solver.number("l2")) * fit.extremes.largest}))),
          penalty_(fit.solver.number("l1") * fit.extremes.largest * static_cast<double>(activities_->rows())),
          most_passes_(fit.solver.count("max_iter")) {}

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
        Progress::check();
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

Verdict check_drop(const Object& drop) {
    for (const char* field : {"solver1", "solver2"}) {
        if (gives_decoders(*drop.object(field))) return Complaint{field, "must solve for decoders, but is NoSolver"};
    }
    return {};
}

class Dropping : public Decoding {
public:
    explicit Dropping(const Fit& fit)
        : activities_(fit.activities),
          first_(make_decoding(*fit.solver.object("solver1"), activities_, fit.stream)),
          second_solver_(fit.solver.object("solver2")),
          fraction_(fit.solver.number("drop")),
          stream_(fit.stream) {}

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
            const Array second =
                make_decoding(*second_solver_, share(select_columns(*activities_, kept, kept.size())), stream_)
                    ->solve(select_columns(targets, std::array{row}, 1));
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
    ObjectPtr second_solver_;
    double fraction_;
    RandomStream& stream_;
};

Array fit_each_row(const Array& vectors, Array targets) {
    Array rows = Array::filled({targets.rows(), vectors.rows()});
    for (std::size_t row = 0; row < rows.rows(); ++row) {
        Progress::check();
        std::ranges::copy(nonnegative_least_squares(vectors, row_of(targets, row)), &rows(row, 0));
    }
    return rows;
}

class Nonnegative : public Decoding {
public:
    explicit Nonnegative(const Fit& fit) : by_neuron_(transposed(*fit.activities)) {}

    Array solve(const Array& targets) const override { return fit_each_row(by_neuron_, transposed(targets)); }

private:
    Array by_neuron_;
};

/// Minimises the residual of the ridge equations, not that of the targets.
class NonnegativeRidge : public Decoding {
public:
    NonnegativeRidge(const Fit& fit, const std::vector<double>& sigma)
        : activities_(fit.activities), matrix_(symmetrized(ridge_matrix(*activities_, sigma))) {}

    Array solve(const Array& targets) const override {
        Array positive = targets;
        for (double& value : positive.values) value = std::max(value, 0.0);
        return fit_each_row(matrix_, multiply(positive, *activities_, Transpose::yes));
    }

private:
    ArrayPtr activities_;
    Array matrix_;
};

template <class Method>
std::unique_ptr<Decoding> by(const Fit& fit) {
    return std::make_unique<Method>(fit);
}

template <class Method, auto sigma>
std::unique_ptr<Decoding> regularized(const Fit& fit) {
    return std::make_unique<Method>(fit, sigma(fit));
}

enum class Noise { added, in_proportion };

template <Noise kind>
std::unique_ptr<Decoding> noisy_ridge(Fit fit) {
    const double noise = fit.solver.number("noise");
    Array noisy = Array::filled(fit.activities->shape);
    fit.stream.fill_normal(noisy.values);
    for (std::size_t i = 0; i < noisy.size(); ++i) {
        const double rate = fit.activities->values[i];
        noisy.values[i] = rate + noise * (kind == Noise::added ? fit.extremes.magnitude : rate) * noisy.values[i];
    }
    fit.activities = share(std::move(noisy));
    return std::make_unique<Ridge>(fit, std::vector{0.0});
}

}  // namespace

void add_solvers(Catalog& catalog) {
    catalog.add(Category::linear_solver,
                {.name = "Cholesky", .description = "Solves the normal equations directly, by factoring them."});

    const auto add = [&](Type type, SolverModel model) {
        type.solver = std::make_shared<const SolverModel>(std::move(model));
        type.fields.push_back(flag("weights", false, "Whether a connection between ensembles gets a full matrix"));
        catalog.add(Category::solver, std::move(type));
    };
    const Field method = object("solver", catalog.make("Cholesky"), Category::linear_solver, "Solves the equations");
    const Field reg = number("reg", 0.1, at_least(0), "The noise to withstand, as a fraction of the highest rate");

    add({.name = "LstsqL2",
         .description = "Least squares with a penalty on the squared decoders (ridge regression).",
         .fields = {reg, method}},
        {.prepare = regularized<Ridge, equal_sigma>, .ridge = SolverModel::Ridge::equal});
    add({.name = "LstsqL2nz",
         .description = "As LstsqL2, with each neuron's penalty in proportion to how often it is active.",
         .fields = {reg, method}},
        {.prepare = regularized<Ridge, sigma_where_nonzero>, .ridge = SolverModel::Ridge::by_activity});
    add({.name = "Lstsq",
         .description = "The smallest decoders that minimise the squared error.",
         .fields = {number("rcond", 0.01, at_least(0),
                           "Singular values up to this fraction of the largest count as 0")}},
        {.prepare = by<PseudoInverse>});
    add({.name = "LstsqNoise",
         .description = "Least squares on activities with Gaussian noise added.",
         .fields = {number("noise", 0.1, at_least(0), "Its deviation, as a fraction of the highest rate"), method}},
        {.prepare = noisy_ridge<Noise::added>, .draws = true});
    add({.name = "LstsqMultNoise",
         .description = "Least squares on activities with Gaussian noise in proportion to each.",
         .fields = {number("noise", 0.1, at_least(0), "Its deviation, as a fraction of each activity"), method}},
        {.prepare = noisy_ridge<Noise::in_proportion>, .draws = true});
    add({.name = "LstsqL1",
         .description = "Least squares with a penalty that makes many decoders 0 (the elastic net).",
         .fields = {number("l1", 1e-4, at_least(0), "The penalty on absolute values"),
                    number("l2", 1e-6, at_least(0), "The penalty on squares"),
                    whole("max_iter", 1000, positive_count, "The most passes over the decoders")}},
        {.prepare = by<ElasticNet>, .is_linear = false});
    add({.name = "LstsqDrop",
         .description = "Solves, sets the smallest decoders to 0, and solves again for the others.",
         .fields = {number("drop", 0.25, from_to(0, 1), "The fraction set to 0"),
                    object("solver1", catalog.make("LstsqL2", {{"reg", 0.001}}), Category::solver, "Solves first"),
                    object("solver2", catalog.make("LstsqL2"), Category::solver, "Solves again")},
         .check = check_drop},
        {.prepare = by<Dropping>, .is_linear = false});
    add({.name = "Nnls", .description = "Least squares with no decoder below 0."},
        {.prepare = by<Nonnegative>, .is_linear = false});
    add({.name = "NnlsL2",
         .description = "The equations of LstsqL2, with no decoder below 0. Negative targets count as 0.",
         .fields = {reg}},
        {.prepare = regularized<NonnegativeRidge, equal_sigma>, .is_linear = false});
    add({.name = "NnlsL2nz",
         .description = "The equations of LstsqL2nz, with no decoder below 0. Negative targets count as 0.",
         .fields = {reg}},
        {.prepare = regularized<NonnegativeRidge, sigma_where_positive>, .is_linear = false});
    add({.name = "NoSolver",
         .description = "Takes the decoders as given. The function only sets their size.",
         .fields = {array("values", none, {2, 2}, "A row for each neuron; zeros if null")}},
        {.prepare = nullptr});
}

bool gives_decoders(const Object& solver) { return !solver.type->solver->prepare; }

bool sees_final_targets(const Object& solver) { return !solver.type->solver->is_linear; }

bool solver_draws(const Object& solver) {
    return solver.type->solver->draws || std::ranges::any_of(solver.values, [](const Value& part) {
               return part.is_object() && part.object()->type->solver && solver_draws(*part.object());
           });
}

Digest solver_digest(const Object& solver) {
    Digest digest = Digest{}.add(solver.name());
    for (const Field& field : solver.type->fields) {
        if (field.name != "weights") digest.add(solver[field.name].digest());
    }
    return digest;
}

std::unique_ptr<Decoding> make_decoding(const Object& solver, ArrayPtr activities, RandomStream& stream) {
    const Extremes extremes = extremes_of(activities->values);
    require_finite(solver, extremes);
    return solver.type->solver->prepare({solver, std::move(activities), extremes, stream});
}

bool can_be_accelerated(const Object& solver) { return solver.type->solver->ridge != SolverModel::Ridge::none; }

std::unique_ptr<Decoding> make_decoding(const Object& solver, const RowSource& activities, Accelerator& accelerator) {
    const bool is_equal = solver.type->solver->ridge == SolverModel::Ridge::equal;
    Extremes all{.largest = -std::numeric_limits<double>::infinity()};
    std::vector<double> active(activities.columns);
    std::mutex mutex;
    RowSource watched = activities;
    watched.fill = [&](std::size_t first, std::span<double> rates) {
        activities.fill(first, rates);
        const Extremes own = extremes_of(rates);
        const std::vector<double> counts =
            is_equal ? std::vector<double>() : count_active(rates, active.size(), is_nonzero);
        const std::scoped_lock lock(mutex);
        all = {std::max(all.largest, own.largest), std::max(all.magnitude, own.magnitude), all.finite && own.finite};
        for (std::size_t i = 0; i < counts.size(); ++i) active[i] += counts[i];
    };
    auto decoding = std::make_unique<AcceleratedRidge>();
    decoding->system = accelerator.load(watched, is_equal && activities.rows < activities.columns);
    require_finite(solver, all);
    if (all.magnitude == 0) return nullptr;
    const double reg = solver.number("reg");
    std::vector<double> sigma =
        is_equal ? std::vector{reg * all.largest} : sigma_of_nonzero(active, activities.rows, reg * all.magnitude);
    if (!decoding->system->factor(ridge_terms(std::move(sigma), activities.rows))) throw singular(solver);
    return decoding;
}

}  // namespace nefsim::types
