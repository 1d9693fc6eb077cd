// Everything in this folder is thread-safe. Its Errors are located at the object at fault and do not know the member.
#pragma once
#include "builder/numerics/random_stream.hpp"
#include "types/value.hpp"

namespace nefsim::numerics {

/// A vector of `count` scalars. Throws Error if the distribution cannot give that shape.
Array sample(const types::Object& distribution, std::size_t count, RandomStream& stream);

/// A matrix of `count` samples of `dimensions` values each. Throws Error likewise.
Array sample(const types::Object& distribution, std::size_t count, std::size_t dimensions, RandomStream& stream);

/// The rising table in which a uniform variate is looked up: an entry for each option of a Choice or point of a PDF.
std::vector<double> cumulative_weights(const types::Object& choice_or_pdf);

/// The largest value of an Exponential.
double exponential_ceiling(const types::Object& exponential);

/// The square root of a Beta(a, b) variate, which is what SqrtBeta, SubvectorLength and CosineSimilarity are.
struct RootOfBeta {
    double a = 1;
    double b = 1;
    bool random_sign = false;
};

RootOfBeta root_of_beta(const types::Object& distribution);

}  // namespace nefsim::numerics
