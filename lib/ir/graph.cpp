#include "ir/graph.hpp"

#include "ir/visit.hpp"

namespace nefsim::ir {
namespace {

template <class Found, class Op>
std::vector<Found*> list_inputs(Op& op) {
    std::vector<Found*> found;
    for_each_input(op, [&](Found& input) { found.push_back(&input); });
    return found;
}

}  // namespace

SignalId Graph::add_signal(std::uint32_t size) {
    signals.push_back({size, nullptr});
    return static_cast<SignalId>(signals.size() - 1);
}

void Graph::add(Kind kind, MemberId member) { operators.push_back({std::move(kind), member}); }

SignalId Graph::add_sum(Input input, MemberId member) {
    const SignalId output = add_signal(input.size);
    add(Sum{std::move(input), output}, member);
    return output;
}

std::vector<Input*> inputs(Operator& op) { return list_inputs<Input>(op); }

std::vector<const Input*> inputs(const Operator& op) { return list_inputs<const Input>(op); }

std::vector<SignalId*> outputs(Operator& op) {
    std::vector<SignalId*> found;
    for_each_output(op, [&](SignalId& signal) { found.push_back(&signal); });
    return found;
}

std::vector<SignalId> outputs(const Operator& op) {
    std::vector<SignalId> found;
    for_each_output(op, [&](SignalId signal) { found.push_back(signal); });
    return found;
}

std::vector<OperatorId> writers(const Graph& graph) {
    std::vector<OperatorId> found(graph.signals.size(), no_operator);
    for (OperatorId id = 0; id < graph.operators.size(); ++id) {
        for_each_output(graph.operators[id], [&](SignalId signal) { found[signal] = id; });
    }
    return found;
}

const char* kind_name(const Operator& op) {
    static constexpr std::array<const char*, std::variant_size_v<Kind>> names{
        "Constant",     "Sum",           "Filter",    "MatrixProduct", "SparseProduct", "Convolution",
        "Expression",   "PeriodicTable", "Piecewise", "Noise",         "Neurons",       "LearnedProduct",
        "WeightChange", "Probe",         "Stop",      "HostCall"};
    return names[op.kind.index()];
}

}  // namespace nefsim::ir
