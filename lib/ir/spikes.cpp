#include "ir/spikes.hpp"

#include <algorithm>
#include <cmath>

#include "ir/order.hpp"

namespace nefsim::ir {

double spike_unit(const Graph& graph, const Input& input) {
    const auto unit = [&](const Term& term) {
        const Signal& signal = graph.signals[term.signal];
        return signal.type == Type::spikes ? signal.unit * std::abs(term.weight) : 0;
    };
    const double first = input.terms.empty() ? 0 : unit(input.terms[0]);
    return std::ranges::all_of(input.terms, [&](const Term& term) { return unit(term) == first; }) ? first : 0;
}

void inherit_spikes(Graph& graph, const Input& input, SignalId output) {
    if (const double unit = spike_unit(graph, input); unit > 0) graph.set_type(output, Type::spikes, unit);
}

void mark_spikes(Graph& graph) {
    for (const OperatorId id : step_order(graph)) {
        const Operator& op = graph.operators[id];
        const auto* filter = op.as<Filter>();
        if (const auto* sum = op.as<Sum>()) inherit_spikes(graph, sum->input, sum->output);
        if (filter != nullptr && filter->is_delay()) inherit_spikes(graph, filter->input, filter->output);
    }
}

}  // namespace nefsim::ir
