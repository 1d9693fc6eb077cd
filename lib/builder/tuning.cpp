#include "builder/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "builder/errors.hpp"
#include "model/decoding.hpp"
#include "numerics/jobs.hpp"
#include "numerics/linear_algebra.hpp"
#include "types/distributions.hpp"
#include "types/neurons.hpp"
#include "types/registry.hpp"

namespace nefsim::builder {
namespace {

using model::Ensemble;
using model::Values;
using numerics::RandomStream;

struct Defaults {
    Values eval_points{nullptr, types::make_object("ScatteredHypersphere")};
    Values encoders{nullptr, types::make_object("ScatteredHypersphere", {{"surface", true}})};
    Values max_rates{nullptr, types::make_object("Uniform", {{"low", 200}, {"high", 400}})};
    Values intercepts{nullptr, types::make_object("Uniform", {{"low", -1}, {"high", 0.9}})};
};

const Defaults& defaults() {
    static const Defaults values;
    return values;
}

const Values& given_or(const Values& given, const Values& fallback) { return given ? given : fallback; }

template <class Draw>
auto draw_field(const Ensemble& ensemble, const char* field, Draw draw) {
    try {
        return draw();
    } catch (const Error& error) {
        throw blamed(error, ensemble.key_prefix() + field + ": ", ensemble.where);
    }
}

std::vector<double> per_neuron(const Ensemble& ensemble, const char* field, const Values& values,
                               RandomStream& stream) {
    if (values.array) {
        const std::vector<double>& given = values.array->values;
        return given.size() == 1 ? std::vector<double>(ensemble.n_neurons, given[0]) : given;
    }
    return draw_field(ensemble, field,
                      [&] { return types::sample(*values.distribution, ensemble.n_neurons, stream).values; });
}

Array matrix_of(const Values& values, std::size_t rows, std::size_t columns, RandomStream& stream) {
    if (values.array) return {{rows, columns}, values.array->values};
    return types::sample(*values.distribution, rows, columns, stream);
}

Array make_eval_points(const Ensemble& ensemble, const Values& points, double scale, RandomStream& stream) {
    Array made = matrix_of(points, count_eval_points(ensemble, points), ensemble.dimensions, stream);
    for (double& value : made.values) value *= scale;
    return made;
}

void normalize_encoders(Array& encoders, const Ensemble& ensemble) {
    for (std::size_t neuron = 0; neuron < encoders.rows(); ++neuron) {
        const std::span<double> row = numerics::row_of(encoders, neuron);
        double squares = 0;
        for (const double value : row) squares += value * value;
        if (squares == 0) {
            throw Error(ensemble.where, fmt::format("{}encoders gives neuron {} an encoder of length 0\n"
                                                    "that has no direction, so it cannot be normalised\n"
                                                    "change it, or set normalize_encoders to false",
                                                    ensemble.key_prefix(), neuron));
        }
        const double length = std::sqrt(squares);
        for (double& value : row) value /= length;
    }
}

void derive_gain_and_bias(SampledEnsemble& sampled, const Ensemble& ensemble) {
    try {
        auto [gain, bias] = types::gain_bias(*ensemble.neuron_type, sampled.max_rates, sampled.intercepts);
        sampled.gain = std::move(gain);
        sampled.bias = std::move(bias);
    } catch (const Error& error) {
        // Point at the field at fault, rather than at the neuron type.
        const Problem& problem = error.problems().front();
        const Values& field = problem.field == "intercepts" ? ensemble.intercepts : ensemble.max_rates;
        const bool located = field.distribution && field.distribution->where.file;
        throw Error(located ? field.distribution->where : ensemble.where, ensemble.key_prefix() + problem.message,
                    problem.code, ensemble.key_prefix() + problem.field);
    }
}

Array directions_of(const Ensemble& ensemble, const SampledEnsemble& sampled) {
    Array directions = sampled.encoders;
    for (double& value : directions.values) value /= ensemble.radius;
    return directions;
}

/// For whole rows.
void projections_to_rates(std::span<double> values, const Ensemble& ensemble, const SampledEnsemble& sampled) {
    const std::size_t n = ensemble.n_neurons;
    for (std::size_t first = 0; first < values.size(); first += n) {
        double* currents = &values[first];
#pragma omp simd
        for (std::size_t i = 0; i < n; ++i) currents[i] = sampled.gain[i] * currents[i] + sampled.bias[i];
    }
    types::currents_to_rates(*ensemble.neuron_type, values, n);
}

}  // namespace

SampledEnsemble sample_ensemble(const Ensemble& ensemble) {
    RandomStream stream(ensemble.seed);
    SampledEnsemble sampled;
    sampled.eval_points = draw_field(ensemble, "eval_points", [&] {
        return make_eval_points(ensemble, given_or(ensemble.eval_points, defaults().eval_points), ensemble.radius,
                                stream);
    });
    sampled.encoders = draw_field(ensemble, "encoders", [&] {
        return matrix_of(given_or(ensemble.encoders, defaults().encoders), ensemble.n_neurons, ensemble.dimensions,
                         stream);
    });
    if (ensemble.normalize_encoders) normalize_encoders(sampled.encoders, ensemble);
    if (ensemble.gain) {
        sampled.gain = per_neuron(ensemble, "gain", ensemble.gain, stream);
        sampled.bias = per_neuron(ensemble, "bias", ensemble.bias, stream);
        return sampled;
    }
    sampled.max_rates = per_neuron(ensemble, "max_rates", given_or(ensemble.max_rates, defaults().max_rates), stream);
    sampled.intercepts =
        per_neuron(ensemble, "intercepts", given_or(ensemble.intercepts, defaults().intercepts), stream);
    derive_gain_and_bias(sampled, ensemble);
    return sampled;
}

Digest tuning_digest(const Ensemble& ensemble) {
    Digest digest = ensemble.neuron_type->digest;
    digest.add(ensemble.seed).add(ensemble.n_neurons).add(ensemble.dimensions).add(ensemble.radius);
    digest.add(ensemble.normalize_encoders).add(count_eval_points(ensemble, {}));
    for (const Values* values : {&ensemble.eval_points, &ensemble.encoders, &ensemble.max_rates, &ensemble.intercepts,
                                 &ensemble.gain, &ensemble.bias}) {
        add_values(digest, *values);
    }
    return digest;
}

void add_values(Digest& digest, const Values& values) {
    if (values.array) {
        digest.add("array").add(*values.array);
    } else if (values.distribution) {
        digest.add("distribution").add(values.distribution->digest);
    } else {
        digest.add("default");
    }
}

Array own_eval_points(const model::Connection& connection, const Ensemble& pre, RandomStream& stream) {
    return make_eval_points(pre, connection.eval_points, connection.scale_eval_points ? pre.radius : 1, stream);
}

Array scale_encoders(const Ensemble& ensemble, const SampledEnsemble& sampled) {
    Array scaled = sampled.encoders;
    for (std::size_t neuron = 0; neuron < scaled.rows(); ++neuron) {
        const double scale = sampled.gain[neuron] / ensemble.radius;
        for (std::size_t i = 0; i < scaled.columns(); ++i) scaled(neuron, i) *= scale;
    }
    return scaled;
}

Array activities_at(const Array& points, const Ensemble& ensemble, const SampledEnsemble& sampled) {
    using numerics::Transpose;
    Array rates = numerics::multiply(points, directions_of(ensemble, sampled), Transpose::no, Transpose::yes);
    constexpr std::size_t block_values = std::size_t{1} << 16;
    const std::size_t n = ensemble.n_neurons;
    const std::size_t block_rows = std::max<std::size_t>(1, block_values / n);
    numerics::for_each_block(rates.rows(), block_rows, [&](std::size_t /*block*/, std::size_t first, std::size_t end) {
        projections_to_rates({&rates(first, 0), (end - first) * n}, ensemble, sampled);
    });
    return rates;
}

numerics::RowSource activity_rows(const Array& points, const Ensemble& ensemble, const SampledEnsemble& sampled) {
    const auto fill = [&, directions = directions_of(ensemble, sampled)](std::size_t first, std::span<double> rates) {
        numerics::multiply_rows(points, first, directions, rates);
        projections_to_rates(rates, ensemble, sampled);
    };
    return {points.rows(), ensemble.n_neurons, fill};
}

}  // namespace nefsim::builder
