// The built-in solvers: the ways to decode, then the entries.
#include "types/solvers.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/linear_algebra.hpp"
#include "numerics/nonnegative.hpp"
#include "support/progress.hpp"
#include "types/catalog.hpp"
#include "types/ridge.hpp"

namespace nefsim::types {

using namespace numerics;

struct SolverModel {
    Behaviour<std::unique_ptr<Decoding>(const Fit&)> prepare;  // null if the decoders are given
    bool draws = false;
    bool is_linear = true;            // in the targets
    Penalty penalty = Penalty::none;  // if it is a plain ridge regression
};

namespace {

using namespace fields;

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

template <Penalty penalty>
SolverModel ridge_with() {
    return {.prepare = [](const Fit& fit) { return ridge(fit, ridge_sigma(fit, penalty)); }, .penalty = penalty};
}

template <Penalty penalty>
std::unique_ptr<Decoding> nonnegative_ridge(const Fit& fit) {
    return std::make_unique<NonnegativeRidge>(fit, ridge_sigma(fit, penalty));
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
    return ridge(fit, {0.0});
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
        ridge_with<Penalty::equal>());
    add({.name = "LstsqL2nz",
         .description = "As LstsqL2, with each neuron's penalty in proportion to how often it is active.",
         .fields = {reg, method}},
        ridge_with<Penalty::by_activity>());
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
        {.prepare = nonnegative_ridge<Penalty::equal>, .is_linear = false});
    add({.name = "NnlsL2nz",
         .description = "The equations of LstsqL2nz, with no decoder below 0. Negative targets count as 0.",
         .fields = {reg}},
        {.prepare = nonnegative_ridge<Penalty::where_positive>, .is_linear = false});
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

bool can_be_accelerated(const Object& solver) { return solver.type->solver->penalty != Penalty::none; }

std::unique_ptr<Decoding> make_decoding(const Object& solver, const RowSource& activities, Accelerator& accelerator) {
    return accelerated_ridge(solver, solver.type->solver->penalty, activities, accelerator);
}

}  // namespace nefsim::types
