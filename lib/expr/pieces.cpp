#include "expr/pieces.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "expr/dag.hpp"
#include "expr/schedule.hpp"

namespace nefsim::expr {
namespace {

using Kind = Node::Kind;

constexpr std::size_t smallest_matrix = 1024;
constexpr std::size_t shortest_convolution = 32;
constexpr std::size_t least_shared_work = 4096;  // one team does less sooner than the device can meet at a barrier
constexpr std::size_t longest_fold = 512, fold_rows = 16;

/// Rewrites long reductions to one number as several levels, each of which many teams can share.
class FoldShortener {
public:
    Dag shortened(Dag dag) {
        const std::vector<bool> is_exact = find_time_terms(dag);
        std::vector<NodeId> ids;
        for (Node& node : dag.nodes) {
            for (NodeId& operand : node.operands) operand = ids[operand];
            const bool is_long = node.size == 1 && node.axis.length > longest_fold && !is_exact[ids.size()];
            if (is_long && node.kind == Kind::product) {
                ids.push_back(fold(Op::add, add({Kind::elementwise, Op::multiply, node.axis.length, node.operands})));
            } else {
                ids.push_back(is_long && node.kind == Kind::reduce ? fold(node.op, node.operands[0]) : add(node));
            }
        }
        for (Output& result : dag.results) result.node = ids[result.node];
        if (dag.bad_index) dag.bad_index = ids[*dag.bad_index];
        dag.nodes = std::move(nodes_);
        return dag;
    }

private:
    NodeId add(Node node) {
        nodes_.push_back(std::move(node));
        return static_cast<NodeId>(nodes_.size() - 1);
    }

    NodeId range(NodeId whole, std::size_t first, std::size_t size) {
        return add({.kind = Kind::view, .size = size, .operands = {whole}, .offset = first, .strides = {{size, 1}}});
    }

    NodeId fold(Op op, NodeId values) {
        const std::size_t size = nodes_[values].size;
        if (size <= longest_fold)
            return add({.kind = Kind::reduce, .op = op, .operands = {values}, .axis = {1, size, 1}});
        const std::size_t columns = size / fold_rows, rest = size % fold_rows;
        const NodeId rows = rest == 0 ? values : range(values, 0, size - rest);
        const NodeId most = fold(op, add({.kind = Kind::reduce,
                                          .op = op,
                                          .size = columns,
                                          .operands = {rows},
                                          .axis = {1, fold_rows, columns}}));
        if (rest == 0) return most;
        return add({Kind::elementwise, op, 1, {most, fold(op, range(values, size - rest, rest))}});
    }

    std::vector<Node> nodes_;
};

class Cutter {
public:
    explicit Cutter(const Program& program)
        : variables_(program.variables().size()),
          schedule_(make_schedule(std::make_shared<Dag>(FoldShortener().shortened(program.dag())), variables_)),
          dag_(*schedule_.dag),
          is_changed_(dag_.nodes.size() != program.dag().nodes.size()) {}

    std::optional<Pieces> cut() {
        for (NodeId id = 0; id < dag_.nodes.size(); ++id) {
            if (!schedule_.placements[id].is_exact) cut_at(id, dag_.nodes[id]);
        }
        if (pieces_.inner.empty() && !is_changed_) return {};
        pieces_.last = program_for(dag_.results, dag_.bad_index);
        for (const Output& result : dag_.results) {
            const auto found = vectors_.find(result.node);
            pieces_.copies.push_back(found == vectors_.end() ? std::nullopt : std::optional(found->second));
        }
        return std::move(pieces_);
    }

private:
    bool is_constant(NodeId id) const { return dag_.nodes[id].kind == Kind::constant; }

    void cut_at(NodeId id, const Node& node) {
        const std::size_t work = node.size * node.axis.length;
        const bool is_matrix = node.kind == Kind::product && node.size > 1 && work >= smallest_matrix;
        if (is_matrix && node.axis.inner == 1 && is_constant(node.operands[0])) {
            add(id, {Piece::Kind::matrix, node.size, {vector_of(node.operands[1])}, matrix_of(node, 0)});
        } else if (is_matrix && node.axis.outer == 1 && is_constant(node.operands[1])) {
            add(id, {Piece::Kind::matrix, node.size, {vector_of(node.operands[0])}, matrix_of(node, 1)});
        } else if (node.kind == Kind::convolution && node.size >= shortest_convolution) {
            // The right one is copied, which for a constant takes no time of a loop's.
            const bool swaps = is_constant(node.operands[0]);
            add(id, {Piece::Kind::convolution,
                     node.size,
                     {vector_of(node.operands[swaps]), vector_of(node.operands[!swaps])}});
        } else if (schedule_.placements[id].kind == Placement::Kind::stored &&
                   (work >= least_shared_work || node.size >= least_shared_work / 8)) {
            vector_of(id);
        }
    }

    /// A product's constant operand, with a row for each value of the product.
    ArrayPtr matrix_of(const Node& product, std::size_t operand) const {
        const std::vector<double>& given = dag_.nodes[product.operands[operand]].values->values;
        Array matrix{{product.size, product.axis.length}, given};
        for (std::size_t i = 0; operand == 1 && i < given.size(); ++i)
            matrix(i % product.size, i / product.size) = given[i];
        return share(std::move(matrix));
    }

    std::size_t add(NodeId id, Piece piece) {
        pieces_.inner.push_back(std::move(piece));
        return vectors_[id] = variables_ + pieces_.inner.size() - 1;
    }

    std::size_t vector_of(NodeId id) {
        const Node& node = dag_.nodes[id];
        if (node.kind == Kind::variable) return node.offset;
        if (vectors_.contains(id)) return vectors_[id];
        if (node.kind == Kind::constant) return add(id, {Piece::Kind::constant, node.size, {}, node.values});
        Piece piece = program_for({{id, {node.size}}}, {});
        piece.size = node.size;
        return add(id, std::move(piece));
    }

    /// Whatever is not yet a vector is computed, again if an earlier piece needed it too.
    Piece program_for(std::vector<Output> results, std::optional<NodeId> bad_index) const {
        // As a vector, a term of t alone would have lost its float64.
        const auto is_given = [&](NodeId id) {
            return vectors_.contains(id) && !is_constant(id) && !schedule_.placements[id].is_exact;
        };
        std::set<NodeId> needed;
        for (const Output& result : results) needed.insert(result.node);
        if (bad_index) needed.insert(*bad_index);
        // Operands come earlier, so this walk meets each that it adds.
        for (auto id = needed.end(); id != needed.begin();) {
            if (!is_given(*--id)) needed.insert(dag_.nodes[*id].operands.begin(), dag_.nodes[*id].operands.end());
        }

        Piece piece;
        std::vector<Variable> variables;
        std::vector<Node> nodes;
        std::map<NodeId, NodeId> ids;
        for (const NodeId id : needed) {
            ids[id] = static_cast<NodeId>(nodes.size());
            Node& node = nodes.emplace_back(dag_.nodes[id]);
            if (is_given(id) || node.kind == Kind::variable) {
                piece.operands.push_back(is_given(id) ? vectors_.at(id) : node.offset);
                node = {.kind = Kind::variable, .size = node.size, .offset = variables.size()};
                variables.push_back({"x", {node.size}});
            }
            for (NodeId& operand : node.operands) operand = ids.at(operand);
        }
        for (Output& result : results) result.node = ids.at(result.node);
        if (bad_index) bad_index = ids.at(*bad_index);
        piece.program =
            std::make_shared<Program>(std::move(variables), Dag{std::move(nodes), std::move(results), bad_index});
        return piece;
    }

    std::size_t variables_;
    Schedule schedule_;
    const Dag& dag_;
    bool is_changed_;
    std::map<NodeId, std::size_t> vectors_;
    Pieces pieces_;
};

}  // namespace

std::optional<Pieces> cut_into_pieces(const Program& program) { return Cutter(program).cut(); }

}  // namespace nefsim::expr
