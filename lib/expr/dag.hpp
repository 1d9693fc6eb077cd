#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "expr/elementwise.hpp"
#include "support/array.hpp"

namespace nefsim::expr {

using NodeId = std::uint32_t;

/// One axis of a view.
struct Stride {
    std::size_t count = 0;
    std::ptrdiff_t step = 0;
};

/// An array seen as outer x length x inner, to work along its middle axis.
struct Axis {
    std::size_t outer = 1;
    std::size_t length = 1;
    std::size_t inner = 1;
};

/// A flat array computed from earlier ones, a and b. Shapes are settled before nodes are made.
struct Node {
    enum class Kind : std::uint8_t {
        constant,     // `values`
        variable,     // number `offset`
        time,         //
        elementwise,  // `op`; an operand of size 1 serves every element
        view,         // a[offset + the sum over `strides` of position * step]: slices, transposes and broadcasts
        take,     // a[o, b[k], i] at [o, k, i]. Negative b count from the end, and those out of range give a[o, 0, i]
        join,     // the operands, one after another
        reduce,   // `op` folded along `axis`
        find,     // the first position of the `op`, minimum or maximum, of a
        product,  // a (outer x length) times b (length x inner)
        convolution,  // circular
    };

    Kind kind = Kind::constant;
    Op op = Op::add;
    std::size_t size = 1;
    std::vector<NodeId> operands;
    std::size_t offset = 0;
    std::vector<Stride> strides;  // the last varies fastest
    Axis axis;
    ArrayPtr values;

    /// Appends all that defines the node but `offset` and `values`.
    void append_form(std::vector<std::uint64_t>& words) const;
};

struct Output {
    NodeId node = 0;
    Shape shape;
};

struct Dag {
    std::vector<Node> nodes;  // each after its operands
    std::vector<Output> results;
    std::optional<NodeId> bad_index;  // one number: whether a result rests on an index out of range
};

/// Drops the nodes that neither the results nor `bad_index` need.
Dag pruned(Dag dag);

/// For each node, whether it depends on t and on no variable.
std::vector<bool> find_time_terms(const Dag& dag);

}  // namespace nefsim::expr
