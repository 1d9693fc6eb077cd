#pragma once
#include "ir/graph.hpp"
#include "support/hash.hpp"

namespace nefsim::ir {

/// Equal for operators that compute the same, provided that their `Weights` have equal values: those count only by
/// their shapes, since they may be large.
Digest digest_but_for_weights(const Operator& op);

}  // namespace nefsim::ir
