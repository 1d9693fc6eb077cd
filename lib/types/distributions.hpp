// All of this is thread-safe. Errors are located at the distribution, and do not know the member that uses it.
#pragma once
#include <functional>
#include <optional>

#include "numerics/random_stream.hpp"
#include "types/value.hpp"

namespace nefsim::ir {
struct Noise;
}

namespace nefsim::types {

/// A vector of `count` scalars. Throws Error if the distribution cannot give that shape.
Array sample(const Object& distribution, std::size_t count, numerics::RandomStream& stream);

/// A matrix of `count` samples of `dimensions` values each. Throws Error likewise.
Array sample(const Object& distribution, std::size_t count, std::size_t dimensions, numerics::RandomStream& stream);

/// N or N x d values from a stream of their own, for a random parameter. Throws Error likewise.
Array sample_parameter(const Object& distribution, const Shape& shape, std::uint32_t seed);

/// Whether the values are given and not drawn, so that they must be asked for all at once.
bool is_given_in_order(const Object& distribution);

/// The number of a Choice that has no other.
std::optional<double> only_option(const Object& distribution);

/// No sample lies below it. It is -infinity where none is known.
double lower_bound(const Object& distribution);

/// The value below which a share of the samples lies.
struct Quantile {
    std::function<double(double share)> at;  // empty unless it is known, and either smooth or made of steps
    bool is_smooth = false;
};
Quantile quantile_of(const Object& distribution);

/// How the device draws one sample of `size` values in each step. Throws Error likewise.
ir::Noise noise_law(const Object& distribution, std::size_t size);

// The distributions of whole points, from hypersphere.cpp. Each gives a matrix of `count` x `dimensions`.
Array quasirandom_sequence(const Object& sequence, std::size_t count, std::size_t dimensions,
                           numerics::RandomStream& stream);
Array uniform_hypersphere(const Object& sphere, std::size_t count, std::size_t dimensions,
                          numerics::RandomStream& stream);
Array scattered_hypersphere(const Object& sphere, std::size_t count, std::size_t dimensions,
                            numerics::RandomStream& stream);

}  // namespace nefsim::types
