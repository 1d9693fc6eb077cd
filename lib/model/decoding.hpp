// What the reader's checks and the builder must agree on about decoding.
#pragma once
#include <algorithm>

#include "model/description.hpp"
#include "types/neurons.hpp"
#include "types/solvers.hpp"

namespace nefsim::model {

/// Whether `end` is the vector of an ensemble that is not Direct, so that reading it takes decoders.
inline bool has_neurons(const End& end, const Description& description) {
    return end.kind == End::Kind::ensemble && !types::is_direct(*description.ensembles[end.index].neuron_type);
}

/// How many evaluation points `points`, the ensemble's own or a connection's, stand for.
inline std::size_t count_eval_points(const Ensemble& ensemble, const Values& points) {
    if (points.array) return points.array->size() / ensemble.dimensions;
    const std::size_t for_dimensions = std::clamp<std::size_t>(500 * ensemble.dimensions, 750, 2500);
    return ensemble.n_eval_points.value_or(std::max(for_dimensions, 2 * ensemble.n_neurons));
}

}  // namespace nefsim::model
