#include "builder/numerics/distributions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "builder/numerics/hypersphere.hpp"
#include "builder/numerics/interpolate.hpp"

namespace nefsim::numerics {
namespace {

using types::Object;

/// Scales each part while it is still in the cache.
void fill_scaled(std::span<double> out, RandomStream& stream, void (RandomStream::*fill)(std::span<double>),
                 double offset, double factor) {
    constexpr std::size_t part_size = 8192;
    for (std::size_t first = 0; first < out.size(); first += part_size) {
        const std::size_t count = std::min(part_size, out.size() - first);
        double* part = &out[first];
        (stream.*fill)({part, count});
#pragma omp simd
        for (std::size_t i = 0; i < count; ++i) part[i] = offset + factor * part[i];
    }
}

void fill_uniform(const Object& uniform, std::span<double> out, RandomStream& stream) {
    const double low = uniform.number("low");
    const double high = uniform.number("high");
    if (!uniform.flag("integer")) return fill_scaled(out, stream, &RandomStream::fill_uniform, low, high - low);
    const auto largest = static_cast<std::uint64_t>(high - low) - 1;
    for (double& x : out) x = low + static_cast<double>(stream.integer(largest));
}

void fill_exponential(const Object& exponential, std::span<double> out, RandomStream& stream) {
    const double scale = exponential.number("scale");
    const double shift = exponential.number("shift");
    const double ceiling = exponential_ceiling(exponential);
    for (double& x : out) x = std::min(shift + scale * stream.exponential(), ceiling);
}

void fill_root_of_beta(RootOfBeta law, std::span<double> out, RandomStream& stream) {
    for (double& x : out) x = law.random_sign && stream.uniform() > 0.5 ? -1 : 1;
    for (double& x : out) x *= std::sqrt(stream.beta(law.a, law.b));
}

void fill_scalars(const Object& distribution, std::span<double> out, RandomStream& stream) {
    if (distribution.is("Uniform")) {
        fill_uniform(distribution, out, stream);
    } else if (distribution.is("Gaussian")) {
        fill_scaled(out, stream, &RandomStream::fill_normal, distribution.number("mean"), distribution.number("std"));
    } else if (distribution.is("Exponential")) {
        fill_exponential(distribution, out, stream);
    } else if (distribution.is("PDF")) {
        const UnitInterpolant quantile(cumulative_weights(distribution), distribution.array("x")->values);
        for (double& x : out) x = quantile(stream.uniform());
    } else {
        fill_root_of_beta(root_of_beta(distribution), out, stream);
    }
}

Array choose(const Object& choice, std::size_t count, std::size_t dimensions, RandomStream& stream) {
    const Array& options = *choice.array("options");
    if (const std::size_t width = options.size() / options.rows(); width != dimensions) {
        throw Error(choice.where,
                    fmt::format("the options of Choice have {} each, but {} needed\nwrite a row for each "
                                "option",
                                describe({width}), dimensions == 1 ? "1 is" : fmt::format("{} are", dimensions)));
    }
    const std::vector<double> cumulative = cumulative_weights(choice);
    Array chosen = Array::filled({count, dimensions});
    for (std::size_t row = 0; row < count; ++row) {
        const auto option =
            std::lower_bound(cumulative.begin(), cumulative.end() - 1, stream.uniform()) - cumulative.begin();
        std::copy_n(&options.values[option * dimensions], dimensions, &chosen(row, 0));
    }
    return chosen;
}

Array given_samples(const Object& given, std::size_t count, std::size_t dimensions) {
    const Array& samples = *given.array("samples");
    if (samples.rows() == count && samples.size() == count * dimensions) return {{count, dimensions}, samples.values};
    throw Error(given.where, fmt::format("Samples holds {} x {} values, but {} x {} are needed", samples.rows(),
                                         samples.size() / samples.rows(), count, dimensions));
}

}  // namespace

Array sample(const Object& distribution, std::size_t count, RandomStream& stream) {
    return Array::vector(sample(distribution, count, 1, stream).values);
}

Array sample(const Object& distribution, std::size_t count, std::size_t dimensions, RandomStream& stream) {
    if (dimensions == 0) return {{count, 0}, {}};
    if (distribution.is("ScatteredHypersphere")) return scattered_hypersphere(distribution, count, dimensions, stream);
    if (distribution.is("QuasirandomSequence")) return quasirandom_sequence(count, dimensions, stream);
    if (distribution.is("UniformHypersphere")) return uniform_hypersphere(distribution, count, dimensions, stream);
    if (distribution.is("Choice")) return choose(distribution, count, dimensions, stream);
    if (distribution.is("Samples")) return given_samples(distribution, count, dimensions);
    Array samples = Array::filled({count, dimensions});
    fill_scalars(distribution, samples.values, stream);
    return samples;
}

std::vector<double> cumulative_weights(const Object& choice_or_pdf) {
    const bool is_pdf = choice_or_pdf.is("PDF");
    const ArrayPtr given = choice_or_pdf.array(is_pdf ? "p" : "weights");
    std::vector<double> sums = given ? given->values : std::vector<double>(choice_or_pdf.array("options")->rows(), 1);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    const double total = sums.back();
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = is_pdf ? sums[i] - given->values[i] / 2 : sums[i] / total;
    return sums;
}

double exponential_ceiling(const Object& exponential) {
    const double infinity = std::numeric_limits<double>::infinity();
    return exponential.is_set("high") ? std::nextafter(exponential.number("high"), -infinity) : infinity;
}

RootOfBeta root_of_beta(const Object& distribution) {
    if (distribution.is("SqrtBeta")) return {distribution.number("m") / 2, distribution.number("n") / 2};
    const bool is_cosine = distribution.is("CosineSimilarity");
    const double part = is_cosine ? 1 : distribution.number("subdimensions");
    return {part / 2, (distribution.number("dimensions") - part) / 2, is_cosine};
}

}  // namespace nefsim::numerics
