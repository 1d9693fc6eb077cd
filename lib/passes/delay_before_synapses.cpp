#include <algorithm>

#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

bool reads_widening_product(const ir::Input& input, const Uses& uses) {
    return std::ranges::any_of(input.terms, [&](const ir::Term& term) {
        const auto* dense = uses.written_by<ir::MatrixProduct>(term.signal);
        const auto* sparse = uses.written_by<ir::SparseProduct>(term.signal);
        return (dense && dense->input.size < input.size) || (sparse && sparse->input.size < input.size);
    });
}

}  // namespace

std::size_t delay_before_synapses(ir::Graph& graph) {
    const auto is_delay_line = [](const ir::Operator& op) {
        return op.as<ir::Filter>() && op.as<ir::Filter>()->is_delay();
    };
    if (std::ranges::none_of(graph.operators, is_delay_line)) return 0;
    const Uses uses(graph);
    std::size_t swaps = 0;
    for (ir::Operator& op : graph.operators) {
        if (!is_delay_line(op)) continue;
        ir::Filter& line = *op.as<ir::Filter>();
        const ir::SignalId between = only_signal(line.input);
        if (between == ir::no_signal || !uses.has_one_reader(between) || uses.is_read_delayed(between)) continue;
        auto* synapse = uses.written_by<ir::Filter>(between);
        if (!synapse || synapse->is_delay() || !reads_widening_product(synapse->input, uses)) continue;
        std::swap(line.dynamics, synapse->dynamics);
        ++swaps;
    }
    return swaps;
}

}  // namespace nefsim::passes
