// The normal distribution, with or without bounds.
#pragma once
#include "types/distributions.hpp"
#include "types/registry.hpp"

namespace nefsim::types {

std::optional<Complaint> check_gaussian(const Object& gaussian);
void fill_bounded_gaussian(const Object& gaussian, std::span<double> out, numerics::RandomStream& stream);
ir::Noise gaussian_noise(const Object& gaussian, std::size_t size);
double least_gaussian(const Object& gaussian);
Quantile gaussian_quantile(const Object& gaussian);

/// Whether its bounds change anything.
bool is_bounded(const Object& gaussian);

}  // namespace nefsim::types
