#pragma once
#include <map>

#include "model/description.hpp"

namespace nefsim::model {

/// By the index of an ensemble, the sum of what it gets from constant nodes, directly or through pass-through nodes,
/// once the synapses have settled. It leaves out what passes a loop, random or sparse weights, or a LinearFilter.
std::map<std::size_t, std::vector<double>> constant_inputs(const Description& description);

}  // namespace nefsim::model
