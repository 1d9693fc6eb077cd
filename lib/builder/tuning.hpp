// Draws an ensemble's evaluation points and neurons.
#pragma once
#include "model/description.hpp"
#include "numerics/accelerator.hpp"
#include "numerics/random_stream.hpp"

namespace nefsim::builder {

struct SampledEnsemble {
    Array eval_points;  // m x d, times the radius
    Array encoders;     // n x d, without gain and radius
    std::vector<double> gain;
    std::vector<double> bias;
    std::vector<double> max_rates;  // these two are empty if gain and bias were given
    std::vector<double> intercepts;
};

/// Not for Direct ensembles. Throws Error, naming the ensemble and its field.
SampledEnsemble sample_ensemble(const model::Ensemble& ensemble);

/// Of everything that `sample_ensemble` and the neurons' rate curve depend on.
Digest tuning_digest(const model::Ensemble& ensemble);

/// Folds given numbers or their distribution into `digest`.
void add_values(Digest& digest, const model::Values& values);

/// The evaluation points that a connection gives for itself, drawn and scaled as it asks.
Array own_eval_points(const model::Connection& connection, const model::Ensemble& pre, numerics::RandomStream& stream);

/// Each encoder times its neuron's gain / radius.
Array scale_encoders(const model::Ensemble& ensemble, const SampledEnsemble& sampled);

/// The steady rates, points x neurons.
Array activities_at(const Array& points, const model::Ensemble& ensemble, const SampledEnsemble& sampled);

/// The same, a few rows at a time. The arguments must outlive it.
numerics::RowSource activity_rows(const Array& points, const model::Ensemble& ensemble, const SampledEnsemble& sampled);

}  // namespace nefsim::builder
