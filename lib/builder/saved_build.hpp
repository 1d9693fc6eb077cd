#pragma once
#include "builder/build.hpp"
#include "builder/numbers.hpp"

namespace nefsim::builder {

/// The tuning of each ensemble and the weights of each named connection, as built. A sparse matrix is given by its
/// entries: `weights` and their `indices` by rows, and `synapses` as they are listed.
std::vector<SavedArray> saved_build(const model::Description& description, const Numbers& numbers);

/// Draws the ensemble again, so that a build need not keep, nor the cache store, what is seldom wanted.
std::vector<SavedArray> saved_ensemble(const model::Ensemble& ensemble);

std::vector<SavedArray> saved_connection(const model::Description& description, const Numbers& numbers,
                                         std::size_t index);

}  // namespace nefsim::builder
