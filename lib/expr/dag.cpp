#include "expr/dag.hpp"

namespace nefsim::expr {

void Node::append_form(std::vector<std::uint64_t>& words) const {
    words.insert(words.end(), {static_cast<std::uint64_t>(kind), static_cast<std::uint64_t>(op), size, axis.outer,
                               axis.length, axis.inner, operands.size(), strides.size()});
    words.insert(words.end(), operands.begin(), operands.end());
    for (const auto& [count, step] : strides) words.insert(words.end(), {count, static_cast<std::uint64_t>(step)});
}

Dag pruned(Dag dag) {
    std::vector<bool> needed(dag.nodes.size());
    for (const Output& result : dag.results) needed[result.node] = true;
    if (dag.bad_index) needed[*dag.bad_index] = true;
    for (std::size_t id = dag.nodes.size(); id-- > 0;) {
        if (!needed[id]) continue;
        for (const NodeId operand : dag.nodes[id].operands) needed[operand] = true;
    }

    std::vector<Node> kept;
    std::vector<NodeId> new_ids(dag.nodes.size());
    for (std::size_t id = 0; id < dag.nodes.size(); ++id) {
        if (!needed[id]) continue;
        new_ids[id] = static_cast<NodeId>(kept.size());
        kept.push_back(std::move(dag.nodes[id]));
        for (NodeId& operand : kept.back().operands) operand = new_ids[operand];
    }
    dag.nodes = std::move(kept);
    for (Output& result : dag.results) result.node = new_ids[result.node];
    if (dag.bad_index) dag.bad_index = new_ids[*dag.bad_index];
    return dag;
}

std::vector<bool> find_time_terms(const Dag& dag) {
    std::vector<bool> is_term;
    for (const Node& node : dag.nodes) {
        // Constants are folded, so a node with operands has one that varies.
        bool of_time = node.kind == Node::Kind::time || !node.operands.empty();
        for (const NodeId operand : node.operands) {
            of_time = of_time && (is_term[operand] || dag.nodes[operand].kind == Node::Kind::constant);
        }
        is_term.push_back(of_time);
    }
    return is_term;
}

}  // namespace nefsim::expr
