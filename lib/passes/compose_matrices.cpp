#include <algorithm>

#include "ir/order.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

/// Multiply-adds of one composition. Beyond this the set-up would lose more than most runs gain.
constexpr double most_host_work = 1e9;

ArrayPtr multiply(const Array& left, const Array& right) {
    const std::size_t columns = right.columns();
    Array product = Array::filled({left.rows(), columns});
    for (std::size_t row = 0; row < left.rows(); ++row) {
        for (std::size_t inner = 0; inner < right.rows(); ++inner) {
            const double factor = left(row, inner);
            for (std::size_t column = 0; column < columns; ++column)
                product(row, column) += factor * right(inner, column);
        }
    }
    return share(std::move(product));
}

bool is_cheaper(const Array& outer, const ir::MatrixProduct& inner, const Uses& uses) {
    const Array& first = *inner.weights;
    if (static_cast<double>(outer.rows()) * static_cast<double>(first.size()) > most_host_work) return false;
    const bool replaces_inner = uses.has_one_reader(inner.output);
    if (decoded_neurons(inner, uses)) {
        return replaces_inner && (outer.rows() < first.rows() || (outer.rows() == first.rows() && !is_tiny(outer)));
    }
    return outer.rows() * first.columns() <= outer.size() + (replaces_inner ? first.size() : 0);
}

bool compose_with_source(ir::MatrixProduct& outer, const Uses& uses) {
    const ir::SignalId between = only_signal(outer.input);
    if (between == ir::no_signal || std::ranges::any_of(outer.input.terms, &ir::Term::delayed)) return false;
    const auto* inner = uses.written_by<ir::MatrixProduct>(between);
    if (!inner || !is_cheaper(*outer.weights, *inner, uses)) return false;
    const auto rows_between = static_cast<std::uint32_t>(inner->weights->rows());
    outer.weights = multiply(*scatter_columns(outer.weights.values, outer.input, rows_between), *inner->weights);
    outer.input = inner->input;
    return true;
}

}  // namespace

std::size_t compose_matrices(ir::Graph& graph) {
    const Uses uses(graph);
    std::size_t composed = 0;
    for (const ir::OperatorId id : ir::step_order(graph)) {
        auto* product = graph.operators[id].as<ir::MatrixProduct>();
        if (product && compose_with_source(*product, uses)) ++composed;
    }
    return composed;
}

}  // namespace nefsim::passes
