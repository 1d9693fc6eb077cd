#pragma once
#include <set>

#include "expr/dag.hpp"
#include "expr/lowered.hpp"
#include "plan/lowering.hpp"

namespace nefsim::codegen {

/// How an operator runs its expression.
struct ExpressionUse {
    std::size_t part_size = 0;  // the most results that one part writes
    bool gathers_packs = false;
};

/// Fills in the instructions and the workspace. `in_packs` has the nodes that the generated code computes so.
void encode_expression(const expr::Lowered& lowered, ExpressionUse use, const std::set<expr::NodeId>& in_packs,
                       plan::Calls& calls);

}  // namespace nefsim::codegen
