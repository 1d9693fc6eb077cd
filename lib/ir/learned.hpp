// What a result keeps of the operators that learn.
#pragma once
#include "ir/graph.hpp"

namespace nefsim::ir {

struct Learned {
    std::string member;  // "connections/NAME" or "ensembles/NAME"
    ListingPtr listing;  // null for a matrix
    /// By name. A matrix is one array without a name.
    std::vector<std::pair<std::string, const Weights*>> arrays;
};

/// It points into the operator. `member` is empty if the operator learns nothing that is kept.
Learned learned_by(const Operator& op);

}  // namespace nefsim::ir
