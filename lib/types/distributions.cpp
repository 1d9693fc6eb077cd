// The built-in distributions: for each its check, its draws on the host and its law on the device, then the entries.
#include "types/distributions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/graph.hpp"
#include "numerics/interpolate.hpp"
#include "support/counts.hpp"
#include "types/catalog.hpp"
#include "types/gaussian.hpp"

namespace nefsim::types {

using numerics::RandomStream;

struct DistributionModel {
    Behaviour<Array(const Object&, std::size_t count, std::size_t dimensions, RandomStream&)> sample;
    Behaviour<ir::Noise(const Object&, std::size_t size)> noise;
    bool given_in_order = false;
    double (*least)(const Object&) = nullptr;
    Quantile (*quantile)(const Object&) = nullptr;
};

namespace {

using namespace fields;

/// Samples of any shape from a function that draws each value by itself.
template <class Fill>
auto each_value(Fill fill) {
    return [fill](const Object& distribution, std::size_t count, std::size_t dimensions, RandomStream& stream) {
        Array samples = Array::filled({count, dimensions});
        fill(distribution, samples.values, stream);
        return samples;
    };
}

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

double total(const Array& array) { return std::accumulate(array.values.begin(), array.values.end(), 0.0); }

ir::Noise tabulated_noise(ir::Law law, std::vector<double> cumulative, const Array& values) {
    const auto entries = static_cast<std::uint32_t>(cumulative.size());
    cumulative.insert(cumulative.end(), values.values.begin(), values.values.end());
    return {law, std::move(cumulative), entries};
}

Verdict check_uniform(const Object& uniform) {
    if (!uniform.flag("integer")) return {};
    for (const char* end : {"low", "high"}) {
        const double x = uniform.number(end);
        if (x != std::floor(x) || std::abs(x) > 0x1p53) {
            return Complaint{end, fmt::format("must be a whole number when integer is true, but is {}", x)};
        }
    }
    if (uniform.number("low") < uniform.number("high")) return {};
    return Complaint{"high", fmt::format("must be above low, {}, when integer is true", uniform.number("low"))};
}

void fill_uniform(const Object& uniform, std::span<double> out, RandomStream& stream) {
    const double low = uniform.number("low");
    const double high = uniform.number("high");
    if (!uniform.flag("integer")) return fill_scaled(out, stream, &RandomStream::fill_uniform, low, high - low);
    const auto largest = static_cast<std::uint64_t>(high - low) - 1;
    for (double& x : out) x = low + static_cast<double>(stream.integer(largest));
}

ir::Noise uniform_noise(const Object& uniform, std::size_t /*size*/) {
    return {uniform.flag("integer") ? ir::Law::integer : ir::Law::uniform,
            {uniform.number("low"), uniform.number("high")}};
}

double least_uniform(const Object& uniform) { return std::min(uniform.number("low"), uniform.number("high")); }

Quantile uniform_quantile(const Object& uniform) {
    const double low = least_uniform(uniform), width = std::abs(uniform.number("high") - uniform.number("low"));
    if (uniform.flag("integer")) return {[=](double share) { return low + std::floor(share * width); }};
    return {[=](double share) { return low + share * width; }, true};
}

void fill_gaussian(const Object& gaussian, std::span<double> out, RandomStream& stream) {
    if (is_bounded(gaussian)) return fill_bounded_gaussian(gaussian, out, stream);
    fill_scaled(out, stream, &RandomStream::fill_normal, gaussian.number("mean"), gaussian.number("std"));
}

double exponential_ceiling(const Object& exponential) {
    const double infinity = std::numeric_limits<double>::infinity();
    return exponential.is_set("high") ? std::nextafter(exponential.number("high"), -infinity) : infinity;
}

void fill_exponential(const Object& exponential, std::span<double> out, RandomStream& stream) {
    const double scale = exponential.number("scale");
    const double shift = exponential.number("shift");
    const double ceiling = exponential_ceiling(exponential);
    for (double& x : out) x = std::min(shift + scale * stream.exponential(), ceiling);
}

ir::Noise exponential_noise(const Object& exponential, std::size_t /*size*/) {
    return {ir::Law::exponential,
            {exponential.number("scale"), exponential.number("shift"), exponential_ceiling(exponential)}};
}

double least_exponential(const Object& exponential) {
    return std::min(exponential.number("shift"), exponential_ceiling(exponential));
}

Quantile exponential_quantile(const Object& exponential) {
    if (exponential.is_set("high")) return {};
    const double scale = exponential.number("scale"), shift = exponential.number("shift");
    return {[=](double share) { return shift - scale * std::log1p(-share); }, true};
}

double least_of(const Object& distribution, const char* field) {
    return std::ranges::min(distribution.array(field)->values);
}

Verdict check_choice(const Object& choice) {
    const ArrayPtr weights = choice.array("weights");
    if (!weights) return {};
    const std::size_t options = choice.array("options")->rows();
    if (weights->size() != options) {
        return Complaint{"weights", fmt::format("has {} for {}", describe(weights->shape), counted(options, "option"))};
    }
    return above(0).contains(total(*weights)) ? Verdict{} : Complaint{"weights", "must have a finite sum above 0"};
}

/// The rising table in which a uniform variate is looked up.
std::vector<double> cumulative_weights(const Object& choice) {
    const ArrayPtr given = choice.array("weights");
    std::vector<double> sums = given ? given->values : std::vector<double>(choice.array("options")->rows(), 1);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    const double whole = sums.back();
    for (double& sum : sums) sum /= whole;
    return sums;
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

ir::Noise choice_noise(const Object& choice, std::size_t size) {
    const Array& options = *choice.array("options");
    const std::size_t width = options.size() / options.rows();
    if (width == 1 || width == size) return tabulated_noise(ir::Law::choice, cumulative_weights(choice), options);
    throw Error(choice.where,
                fmt::format("the options of Choice have {} values each, but the noise has {}", width, size));
}

Quantile choice_quantile(const Object& choice) {
    const Array& options = *choice.array("options");
    if (options.size() != options.rows()) return {};
    const std::vector<double> cumulative = cumulative_weights(choice);
    std::vector<std::pair<double, double>> steps;  // a value, and the share up to it
    for (std::size_t i = 0; i < options.size(); ++i)
        steps.emplace_back(options.values[i], cumulative[i] - (i > 0 ? cumulative[i - 1] : 0));
    std::ranges::sort(steps);
    for (std::size_t i = 1; i < steps.size(); ++i) steps[i].second += steps[i - 1].second;
    return {[steps](double share) {
        return std::ranges::lower_bound(steps.begin(), steps.end() - 1, share, {}, &std::pair<double, double>::second)
            ->first;
    }};
}

Array given_samples(const Object& given, std::size_t count, std::size_t dimensions, RandomStream& /*stream*/) {
    const Array& samples = *given.array("samples");
    if (samples.rows() == count && samples.size() == count * dimensions) return {{count, dimensions}, samples.values};
    throw Error(given.where, fmt::format("Samples holds {} x {} values, but {} x {} are needed", samples.rows(),
                                         samples.size() / samples.rows(), count, dimensions));
}

ir::Noise given_noise(const Object& given, std::size_t size) {
    RandomStream unused(0);
    return tabulated_noise(ir::Law::choice, {1}, given_samples(given, 1, size, unused));
}

Verdict check_pdf(const Object& pdf) {
    const Array& p = *pdf.array("p");
    const Array& x = *pdf.array("x");
    if (p.size() != x.size()) return Complaint{"p", fmt::format("has {}, but x has {}", describe(p.shape), x.size())};
    if (std::abs(total(p) - 1) > 1e-8) return Complaint{"p", fmt::format("must sum to 1, but sums to {}", total(p))};
    return {};
}

/// Half of each point's probability lies below it.
std::vector<double> cumulative_probabilities(const Object& pdf) {
    const std::vector<double>& p = pdf.array("p")->values;
    std::vector<double> sums(p.size());
    std::partial_sum(p.begin(), p.end(), sums.begin());
    for (std::size_t i = 0; i < p.size(); ++i) sums[i] -= p[i] / 2;
    return sums;
}

void fill_pdf(const Object& pdf, std::span<double> out, RandomStream& stream) {
    const numerics::UnitInterpolant quantile(cumulative_probabilities(pdf), pdf.array("x")->values);
    for (double& x : out) x = quantile(stream.uniform());
}

ir::Noise pdf_noise(const Object& pdf, std::size_t /*size*/) {
    return tabulated_noise(ir::Law::interpolated, cumulative_probabilities(pdf), *pdf.array("x"));
}

// One sample a step has no neighbours to keep its distance from, so scattered points are simply uniform.
ir::Noise cube_noise(const Object& /*sequence*/, std::size_t /*size*/) { return {ir::Law::uniform, {0, 1}}; }

ir::Noise sphere_noise(const Object& sphere, std::size_t /*size*/) {
    return {ir::Law::sphere, {sphere.flag("surface") ? 1 : sphere.number("min_magnitude")}};
}

/// The square root of a Beta(m / 2, n / 2) variate.
struct RootOfBeta {
    double m = 1;
    double n = 1;
    bool random_sign = false;
};

DistributionModel root_of_beta(RootOfBeta (*law_of)(const Object&)) {
    const auto fill = [law_of](const Object& distribution, std::span<double> out, RandomStream& stream) {
        const RootOfBeta law = law_of(distribution);
        for (double& x : out) x = law.random_sign && stream.uniform() > 0.5 ? -1 : 1;
        for (double& x : out) x *= std::sqrt(stream.beta(law.m / 2, law.n / 2));
    };
    const auto noise = [law_of](const Object& distribution, std::size_t /*size*/) {
        const RootOfBeta law = law_of(distribution);
        return ir::Noise{ir::Law::sqrt_beta, {law.m / 2, law.n / 2, law.random_sign ? 1.0 : 0.0}};
    };
    return {each_value(fill), noise};
}

Verdict check_subvector(const Object& length) {
    if (length.count("subdimensions") < length.count("dimensions")) return {};
    return Complaint{"subdimensions", fmt::format("must be below dimensions, which is {}", length.count("dimensions"))};
}

}  // namespace

void add_distributions(Catalog& catalog) {
    const auto add = [&](Type type, DistributionModel model) {
        type.distribution = std::make_shared<const DistributionModel>(std::move(model));
        catalog.add(Category::distribution, std::move(type));
    };
    const Field surface = flag("surface", false, "Whether the points lie on the surface, not inside");
    const Field min_magnitude =
        number("min_magnitude", 0, from_to(0, 1), "The least length of a point inside; 1 gives the surface");
    const Field dimensions = whole("dimensions", required, from_to(2, largest_count), "Of the unit vector");

    add({.name = "Uniform",
         .description = "Every value between two bounds is equally likely.",
         .fields = {number("low", required, any, "The lower bound"),
                    number("high", required, any, "The upper bound, which is never drawn"),
                    flag("integer", false, "Whether only whole numbers are drawn")},
         .check = check_uniform},
        {.sample = each_value(fill_uniform),
         .noise = uniform_noise,
         .least = least_uniform,
         .quantile = uniform_quantile});
    add({.name = "Gaussian",
         .description = "The normal distribution.",
         .fields = {number("mean", required, any, "The mean"),
                    number("std", required, at_least(0), "The standard deviation; 0 gives the mean"),
                    number("low", none, any, "A value below it is drawn again"),
                    number("high", none, any, "A value above it is drawn again")},
         .check = check_gaussian},
        {.sample = each_value(fill_gaussian),
         .noise = gaussian_noise,
         .least = least_gaussian,
         .quantile = gaussian_quantile});
    add({.name = "Exponential",
         .description = "The exponential distribution, shifted and then clipped.",
         .fields = {number("scale", required, at_least(0), "The mean, before the shift; 0 gives the shift"),
                    number("shift", 0, any, "Added to every value"),
                    number("high", none, {.high_included = true}, "Values are clipped to just below it")}},
        {.sample = each_value(fill_exponential),
         .noise = exponential_noise,
         .least = least_exponential,
         .quantile = exponential_quantile});
    add({.name = "Choice",
         .description = "One of the given numbers or rows.",
         .fields = {array("options", required, {1, 2}, "The numbers, or a row for each option"),
                    array("weights", none, {1, 1}, "The options' relative chances; equal if null", at_least(0))},
         .check = check_choice},
        {.sample = choose,
         .noise = choice_noise,
         .least = [](const Object& choice) { return least_of(choice, "options"); },
         .quantile = choice_quantile});
    add({.name = "Samples",
         .description = "The given values, in order. There must be as many as are needed.",
         .fields = {array("samples", required, {1, 2}, "The numbers, or a row for each sample")}},
        {.sample = given_samples, .noise = given_noise, .given_in_order = true, .least = [](const Object& given) {
             return least_of(given, "samples");
         }});
    add({.name = "PDF",
         .description = "A distribution given by its probabilities at some points, interpolated between them.",
         .fields = {array("x", required, {1, 1}, "The points"),
                    array("p", required, {1, 1}, "Their probabilities, which sum to 1", at_least(0))},
         .check = check_pdf},
        {.sample = each_value(fill_pdf), .noise = pdf_noise, .least = [](const Object& pdf) {
             return least_of(pdf, "x");
         }});
    add({.name = "UniformHypersphere",
         .description = "Independent points in the unit ball or on its surface.",
         .fields = {surface, min_magnitude}},
        {.sample = uniform_hypersphere, .noise = sphere_noise});
    add({.name = "QuasirandomSequence", .description = "Points that cover the unit cube evenly, randomly shifted."},
        {.sample = quasirandom_sequence, .noise = cube_noise});
    add({.name = "ScatteredHypersphere",
         .description = "Points that cover the unit ball or its surface more evenly than independent ones do.",
         .fields = {surface, min_magnitude,
                    object("base", catalog.make("QuasirandomSequence"), Category::distribution,
                           "Gives points in the unit cube"),
                    word("method", {"sct-approx", "sct", "tfww"},
                         "Maps the cube to the sphere: by angles from a table, by exact angles, or by pairs of axes")}},
        {.sample = scattered_hypersphere, .noise = sphere_noise});
    add({.name = "SqrtBeta",
         .description = "The square root of a Beta(m / 2, n / 2) variate.",
         .fields = {whole("n", required, positive_count, "Twice the second shape parameter"),
                    whole("m", 1, positive_count, "Twice the first shape parameter")}},
        root_of_beta([](const Object& root) {
            return RootOfBeta{root.number("m"), root.number("n")};
        }));
    add({.name = "SubvectorLength",
         .description = "The length of a part of a random unit vector.",
         .fields = {dimensions, whole("subdimensions", 1, positive_count, "Of the part")},
         .check = check_subvector},
        root_of_beta([](const Object& length) {
            const double part = length.number("subdimensions");
            return RootOfBeta{part, length.number("dimensions") - part};
        }));
    add({.name = "CosineSimilarity",
         .description = "The cosine of the angle between two random vectors.",
         .fields = {dimensions}},
        root_of_beta([](const Object& cosine) {
            return RootOfBeta{1, cosine.number("dimensions") - 1, true};
        }));
}

Array sample(const Object& distribution, std::size_t count, RandomStream& stream) {
    return Array::vector(sample(distribution, count, 1, stream).values);
}

Array sample(const Object& distribution, std::size_t count, std::size_t dimensions, RandomStream& stream) {
    if (dimensions == 0) return {{count, 0}, {}};
    return distribution.type->distribution->sample(distribution, count, dimensions, stream);
}

Array sample_parameter(const Object& distribution, const Shape& shape, std::uint32_t seed) {
    RandomStream stream(seed);
    return shape.size() == 1 ? sample(distribution, shape[0], stream)
                             : sample(distribution, shape.at(0), shape.at(1), stream);
}

bool is_given_in_order(const Object& distribution) { return distribution.type->distribution->given_in_order; }

std::optional<double> only_option(const Object& distribution) {
    if (!distribution.has_field("options") || distribution.array("options")->size() != 1) return {};
    return distribution.number("options");
}

double lower_bound(const Object& distribution) {
    const auto least = distribution.type->distribution->least;
    return least != nullptr ? least(distribution) : -INFINITY;
}

Quantile quantile_of(const Object& distribution) {
    const auto quantile = distribution.type->distribution->quantile;
    return quantile != nullptr ? quantile(distribution) : Quantile();
}

ir::Noise noise_law(const Object& distribution, std::size_t size) {
    return distribution.type->distribution->noise(distribution, size);
}

}  // namespace nefsim::types
