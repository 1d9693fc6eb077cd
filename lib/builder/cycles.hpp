#pragma once
#include <map>
#include <set>
#include <vector>

#include "model/description.hpp"

namespace nefsim::builder {

/// For a node, the rising bounds of its parts: 0, ..., its size.
using NodeCuts = std::map<std::size_t, std::vector<std::uint32_t>>;

/// Finds the pass-through nodes that feed other slices of themselves within a step, and where to cut them so that
/// their parts can be summed one after another. Throws Error, naming all its members, on a cycle that no cut resolves.
/// `also_instant` are connections with a synapse whose delay has turned out to be 0.
NodeCuts cut_cycles(const model::Description& description, const std::set<std::size_t>& also_instant = {});

}  // namespace nefsim::builder
