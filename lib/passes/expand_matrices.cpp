#include "ir/terms.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

constexpr std::size_t longest_sparse_row = 8;
constexpr std::size_t least_entries_per_weight = 4;

/// Gives up on a dense matrix within its first row.
bool has_short_rows(const Array& matrix) {
    std::size_t weights = 0;
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
        std::size_t in_row = 0;
        for (std::size_t column = 0; column < matrix.columns(); ++column) {
            if (matrix(row, column) != 0 && ++in_row > longest_sparse_row) return false;
        }
        weights += in_row;
    }
    return weights * least_entries_per_weight <= matrix.size();
}

ir::Input as_terms(const Array& matrix, ir::SignalId operand, bool keep_zeros) {
    ir::Input input{static_cast<std::uint32_t>(matrix.rows()), {}};
    for (std::uint32_t row = 0; row < input.size; ++row) {
        for (std::uint32_t column = 0; column < matrix.columns(); ++column) {
            const double weight = matrix(row, column);
            if (keep_zeros || weight != 0) input.terms.push_back({operand, column, row, 1, weight});
        }
    }
    ir::normalize(input);
    return input;
}

}  // namespace

bool becomes_terms(const Array& matrix) { return is_tiny(matrix) || has_short_rows(matrix); }

std::size_t expand_matrices(ir::Graph& graph) {
    std::vector<ir::Operator> operands;
    for (ir::Operator& op : graph.operators) {
        auto* product = op.as<ir::MatrixProduct>();
        if (!product || !becomes_terms(*product->weights)) continue;
        const Array& matrix = *product->weights;
        // Small matrices keep their zeros, so that runs which differ only in their values have the same structure.
        const bool keep_zeros = matrix.size() <= 16 || !has_short_rows(matrix);
        const ir::SignalId operand = graph.add_signal(product->input.size);
        operands.push_back({ir::Sum{std::move(product->input), operand}, op.member});
        op.kind = ir::Sum{as_terms(matrix, operand, keep_zeros), product->output};
    }
    const std::size_t expanded = operands.size();
    append(graph, std::move(operands));
    return expanded;
}

}  // namespace nefsim::passes
