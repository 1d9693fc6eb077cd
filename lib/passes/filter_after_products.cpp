#include <algorithm>

#include "ir/terms.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

/// The filter that should move behind this product, or null.
const ir::Filter* wide_filter(const ir::MatrixProduct& product, const Uses& uses) {
    const ir::SignalId signal = only_signal(product.input);
    if (signal == ir::no_signal || !uses.has_one_reader(signal) || !uses.is_read_alike(signal)) return nullptr;
    const auto* filter = uses.written_by<ir::Filter>(signal);
    if (!filter || std::max<std::size_t>(entry_count(product.input.terms), product.input.size) > filter->input.size)
        return nullptr;
    return product.input.size > allowed_widening * product.weights->rows() ? filter : nullptr;
}

}  // namespace

std::size_t filter_after_products(ir::Graph& graph) {
    const Uses uses(graph);
    std::vector<ir::Operator> added;
    std::size_t crossed = 0;
    for (ir::Operator& op : graph.operators) {
        auto* product = op.as<ir::MatrixProduct>();
        const ir::Filter* filter = product ? wide_filter(*product, uses) : nullptr;
        if (!filter) continue;
        for (ir::Term& term : product->input.terms) term.delayed = false;
        const ir::SignalId unfiltered = graph.add_signal(graph.size_of(product->output));
        const ir::SignalId filtered = graph.add_signal(graph.size_of(product->output));
        ir::Input operand = ir::substitute(product->input, filter->output, filter->input);
        added.push_back({ir::MatrixProduct{product->weights, std::move(operand), unfiltered}, op.member});
        added.push_back(
            {ir::Filter{filter->dynamics, graph.whole(unfiltered), filtered}, uses.writer(filter->output).member});
        op.kind = ir::Sum{graph.whole(filtered, uses.is_read_delayed(filter->output)), product->output};
        ++crossed;
    }
    append(graph, std::move(added));
    return crossed;
}

}  // namespace nefsim::passes
