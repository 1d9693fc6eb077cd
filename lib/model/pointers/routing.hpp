// The `routes` and `rules` of a network.
#pragma once
#include "model/members/ensemble.hpp"
#include "model/network.hpp"

namespace nefsim::model::pointers {

/// Call it after the nodes, ensembles and inner networks have been read. It records what is wrong.
void read_routing(Fields& fields, const EnsembleDraft& defaults, Network& network);

}  // namespace nefsim::model::pointers
