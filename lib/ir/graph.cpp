#include "ir/graph.hpp"

#include "ir/visit.hpp"

namespace nefsim::ir {

SignalId Graph::add_signal(std::uint32_t size) {
    signals.push_back({size, nullptr});
    return static_cast<SignalId>(signals.size() - 1);
}

void Graph::set_type(SignalId signal, Type type, double unit) {
    signals[signal].type = type;
    signals[signal].unit = unit;
}

void Graph::add(Kind kind, MemberId member) { operators.push_back({std::move(kind), member}); }

SignalId Graph::add_sum(Input input, MemberId member) {
    const SignalId output = add_signal(input.size);
    add(Sum{std::move(input), output}, member);
    return output;
}

std::vector<OperatorId> writers(const Graph& graph) {
    std::vector<OperatorId> found(graph.signals.size(), no_operator);
    for (OperatorId id = 0; id < graph.operators.size(); ++id) {
        for_each_output(graph.operators[id], [&](SignalId signal) { found[signal] = id; });
    }
    return found;
}

const char* kind_name(const Operator& op) {
    return std::visit([]<class T>(const T&) { return T::kind; }, op.kind);
}

}  // namespace nefsim::ir
