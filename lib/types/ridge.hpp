// Ridge regression, on the host or on a device.
#pragma once
#include "numerics/linear_algebra.hpp"
#include "types/solvers.hpp"

namespace nefsim::types {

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
    numerics::RandomStream& stream;
};

Extremes extremes_of(std::span<const double> values);
void require_finite(const Object& solver, const Extremes& extremes);

/// The same for all neurons, or for each by how often its rate is not 0, or is above 0.
enum class Penalty { none, equal, by_activity, where_positive };

/// The deviation of the noise that the solver's `reg` stands for: one for all neurons, or one each.
std::vector<double> ridge_sigma(const Fit& fit, Penalty penalty);
Array ridge_matrix(const Array& activities, const std::vector<double>& sigma,
                   numerics::Transpose form = numerics::Transpose::no);

std::unique_ptr<Decoding> ridge(const Fit& fit, const std::vector<double>& sigma);
/// Null if all rates are 0.
std::unique_ptr<Decoding> accelerated_ridge(const Object& solver, Penalty penalty,
                                            const numerics::RowSource& activities, numerics::Accelerator& accelerator);

}  // namespace nefsim::types
