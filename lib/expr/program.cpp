#include "expr/program.hpp"

#include <algorithm>

#include "expr/dag.hpp"

namespace nefsim::expr {
namespace {

Digest digest_of(const std::vector<Variable>& variables, const Dag& dag) {
    Digest digest;
    std::vector<std::uint64_t> words{variables.size(), dag.nodes.size(), dag.bad_index.value_or(UINT32_MAX)};
    for (const Variable& variable : variables) digest.add_all(variable.shape);
    for (const Node& node : dag.nodes) {
        node.append_form(words);
        words.push_back(node.offset);
        if (node.values) digest.add_all(node.values->values);
    }
    for (const Output& result : dag.results) digest.add(result.node).add_all(result.shape);
    return digest.add_all(words);
}

}  // namespace

Program::Program(std::vector<Variable> variables, Dag dag)
    : variables_(std::move(variables)),
      dag_(std::make_shared<const Dag>(pruned(std::move(dag)))),
      digest_(digest_of(variables_, *dag_)) {
    for (const Output& result : dag_->results) result_shapes_.push_back(result.shape);
    for (const Node& node : dag_->nodes) {
        if (node.kind == Node::Kind::variable) uses_variables_ = true;
        if (node.kind == Node::Kind::time) uses_time_ = true;
    }
}

bool Program::is_elementwise() const {
    const auto is_number = [](const Variable& variable) { return element_count(variable.shape) == 1; };
    const auto is_plain = [](const Node& node) {
        return node.size == 1 && (node.operands.empty() || node.kind == Node::Kind::elementwise);
    };
    return std::ranges::all_of(variables_, is_number) && std::ranges::all_of(dag_->nodes, is_plain) && !dag_->bad_index;
}

std::size_t Program::length() const {
    std::size_t length = dag_->results.size() - 1;
    for (const Node& node : dag_->nodes) {
        length += node.kind == Node::Kind::join ? node.operands.size() : std::min<std::size_t>(node.operands.size(), 1);
    }
    return length;
}

bool Program::is_identity() const {
    if (dag_->results.empty() || dag_->bad_index) return false;
    const Node& result = dag_->nodes[dag_->results[0].node];
    return result.kind == Node::Kind::variable && result.offset == 0;
}

std::vector<Array> Program::evaluate(const std::vector<Array>& variables, double t) const {
    std::vector<RowEvaluator::Column> columns;
    for (const Array& variable : variables) columns.push_back({variable.values.data(), 0});
    std::vector<Array> results(result_shapes_.size());
    std::vector<double*> places;
    for (std::size_t k = 0; k < results.size(); ++k) {
        results[k] = Array::filled(result_shapes_[k]);
        places.push_back(results[k].values.data());
    }
    RowEvaluator(*this).run(1, columns, places, {&t, 0});
    return results;
}

Array Program::evaluate_rows(const Array& points) const {
    Array results = Array::filled({points.rows(), result_size()});
    const RowEvaluator::Column column{points.values.data(), element_count(variables_.at(0).shape)};
    double* const place = results.values.data();
    RowEvaluator(*this).run(points.rows(), {&column, 1}, {&place, 1});
    return results;
}

}  // namespace nefsim::expr
