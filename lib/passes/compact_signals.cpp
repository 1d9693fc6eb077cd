#include "ir/visit.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {

void compact_signals(ir::Graph& graph) {
    const auto writers = ir::writers(graph);
    std::vector<ir::SignalId> renamed(writers.size(), ir::no_signal);
    std::vector<ir::Signal> kept;
    for (ir::SignalId signal = 0; signal < writers.size(); ++signal) {
        if (writers[signal] == ir::no_operator) continue;
        renamed[signal] = static_cast<ir::SignalId>(kept.size());
        kept.push_back(std::move(graph.signals[signal]));
    }
    graph.signals = std::move(kept);
    for (ir::Operator& op : graph.operators) {
        ir::for_each_output(op, [&](ir::SignalId& signal) { signal = renamed[signal]; });
        ir::for_each_term(op, [&](ir::Term& term) { term.signal = renamed[term.signal]; });
    }
}

}  // namespace nefsim::passes
