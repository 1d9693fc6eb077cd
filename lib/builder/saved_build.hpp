#pragma once
#include "builder/build.hpp"
#include "builder/numbers.hpp"

namespace nefsim::builder {

/// The tuning of each ensemble and the weights of each named connection, as built. A sparse matrix is given by its
/// entries: `weights` and their `indices`.
std::vector<SavedArray> saved_build(const model::Description& description, const Numbers& numbers);

}  // namespace nefsim::builder
