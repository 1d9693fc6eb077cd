#pragma once
#include <unordered_map>

#include "expr/dag.hpp"
#include "support/hash.hpp"

namespace nefsim::expr {

/// The number of elements. Throws a Mistake if an array of this shape cannot be held.
std::size_t checked_size(const Shape& shape);

/// Collects nodes, sharing equal ones and folding those of constants.
///
/// Constants are equal if they have the same origin, not if they happen to have the same value. So the form of a
/// program, and with it the device's code, does not change with the values of parameters.
class DagBuilder {
public:
    NodeId add(Node node);
    NodeId literal(double number);
    /// Always a new node.
    NodeId constant(ArrayPtr values);

    /// Counts an array that is about to be made, and throws a Mistake if memory would run out.
    void reserve(std::size_t size);

    const Node& operator[](NodeId id) const { return nodes_[id]; }
    std::vector<Node> release() { return std::move(nodes_); }

private:
    struct LowBits {
        std::size_t operator()(const Digest& digest) const { return digest.low; }
    };

    NodeId append(Node node);
    ArrayPtr fold(const Node& node) const;
    void shorten_view(Node& view) const;

    std::vector<Node> nodes_;
    std::unordered_map<Digest, NodeId, LowBits> known_;
    std::unordered_map<std::uint64_t, NodeId> literals_;
    std::vector<std::uint64_t> words_;
    std::size_t reserved_ = 0;
};

}  // namespace nefsim::expr
