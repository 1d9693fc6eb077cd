#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "types/catalog.hpp"

namespace nefsim::types {
namespace {

using namespace fields;

double total(const Array& array) { return std::accumulate(array.values.begin(), array.values.end(), 0.0); }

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

Verdict check_choice(const Object& choice) {
    const ArrayPtr weights = choice.array("weights");
    if (!weights) return {};
    const std::size_t options = choice.array("options")->rows();
    if (weights->size() != options) {
        return Complaint{"weights", fmt::format("has {} for {} options", describe(weights->shape), options)};
    }
    return above(0).contains(total(*weights)) ? Verdict{} : Complaint{"weights", "must have a finite sum above 0"};
}

Verdict check_pdf(const Object& pdf) {
    const Array& p = *pdf.array("p");
    const Array& x = *pdf.array("x");
    if (p.size() != x.size()) return Complaint{"p", fmt::format("has {}, but x has {}", describe(p.shape), x.size())};
    if (std::abs(total(p) - 1) > 1e-8) return Complaint{"p", fmt::format("must sum to 1, but sums to {}", total(p))};
    return {};
}

Verdict check_subvector(const Object& length) {
    if (length.count("subdimensions") < length.count("dimensions")) return {};
    return Complaint{"subdimensions", fmt::format("must be below dimensions, which is {}", length.count("dimensions"))};
}

}  // namespace

void add_distributions(Catalog& catalog) {
    const auto add = [&](Type type) { catalog.add(Category::distribution, std::move(type)); };
    const Field surface = flag("surface", false, "Whether the points lie on the surface, not inside");
    const Field min_magnitude = number("min_magnitude", 0, {0, 1, true, false}, "The least length of a point inside");
    const Field dimensions = whole("dimensions", required, from_to(2, largest_count), "Of the unit vector");

    add({.name = "Uniform",
         .description = "Every value between two bounds is equally likely.",
         .fields = {number("low", required, any, "The lower bound"),
                    number("high", required, any, "The upper bound, which is never drawn"),
                    flag("integer", false, "Whether only whole numbers are drawn")},
         .check = check_uniform});
    add({.name = "Gaussian",
         .description = "The normal distribution.",
         .fields = {number("mean", required, any, "The mean"),
                    number("std", required, above(0), "The standard deviation")}});
    add({.name = "Exponential",
         .description = "The exponential distribution, shifted and then clipped.",
         .fields = {number("scale", required, above(0), "The mean, before the shift"),
                    number("shift", 0, any, "Added to every value"),
                    number("high", none, {.high_included = true}, "Values are clipped to just below it")}});
    add({.name = "Choice",
         .description = "One of the given numbers or rows.",
         .fields = {array("options", required, {1, 2}, "The numbers, or a row for each option"),
                    array("weights", none, {1, 1}, "The options' relative chances; equal if null", at_least(0))},
         .check = check_choice});
    add({.name = "Samples",
         .description = "The given values, in order. There must be as many as are needed.",
         .fields = {array("samples", required, {1, 2}, "The numbers, or a row for each sample")}});
    add({.name = "PDF",
         .description = "A distribution given by its probabilities at some points, interpolated between them.",
         .fields = {array("x", required, {1, 1}, "The points"),
                    array("p", required, {1, 1}, "Their probabilities, which sum to 1", at_least(0))},
         .check = check_pdf});
    add({.name = "UniformHypersphere",
         .description = "Independent points in the unit ball or on its surface.",
         .fields = {surface, min_magnitude}});
    add({.name = "QuasirandomSequence", .description = "Points that cover the unit cube evenly, randomly shifted."});
    add({.name = "ScatteredHypersphere",
         .description = "Points that cover the unit ball or its surface more evenly than independent ones do.",
         .fields = {
             surface, min_magnitude,
             object("base", catalog.make("QuasirandomSequence"), Category::distribution,
                    "Gives points in the unit cube"),
             word("method", {"sct-approx", "sct", "tfww"},
                  "Maps the cube to the sphere: by angles from a table, by exact angles, or by pairs of axes")}});
    add({.name = "SqrtBeta",
         .description = "The square root of a Beta(m / 2, n / 2) variate.",
         .fields = {whole("n", required, positive_count, "Twice the second shape parameter"),
                    whole("m", 1, positive_count, "Twice the first shape parameter")}});
    add({.name = "SubvectorLength",
         .description = "The length of a part of a random unit vector.",
         .fields = {dimensions, whole("subdimensions", 1, positive_count, "Of the part")},
         .check = check_subvector});
    add({.name = "CosineSimilarity",
         .description = "The cosine of the angle between two random vectors.",
         .fields = {dimensions}});
}

}  // namespace nefsim::types
