#pragma once
#include <span>

#include "expr/dag.hpp"

namespace nefsim::expr {

/// A node's values for a block of rows. Element e of row r is data[e * width + r], so inner loops run over rows.
struct Block {
    const double* data = nullptr;
    std::size_t size = 0;
    bool is_shared = false;  // instead, data[e] serves all rows
};

/// Whether `compute` accepts shared operands for this node. They keep a large table from being copied for each row.
inline bool reads_shared_blocks(const Node& node) {
    return node.kind == Node::Kind::product || node.kind == Node::Kind::take;
}

/// Computes a node that has operands, for `width` rows.
void compute(const Node& node, std::span<const Block> operands, std::size_t width, double* out);

}  // namespace nefsim::expr
