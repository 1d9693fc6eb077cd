#include "ir/graph.hpp"

namespace nefsim::ir {
namespace {

template <class T, class Expected>
constexpr bool is = std::is_same_v<std::remove_const_t<T>, Expected>;

template <class T, class Visit>
void visit_inputs(T& op, Visit visit) {
    if constexpr (requires { op.input; }) visit(op.input);
    if constexpr (is<T, Expression>) {
        for (auto& input : op.inputs) visit(input);
    } else if constexpr (is<T, Neurons>) {
        visit(op.vector);
        visit(op.gained);
        visit(op.current);
        for (auto& input : op.further) visit(input);
    } else if constexpr (is<T, LearnedProduct>) {
        for (auto& rule : op.rules) {
            for (auto& operand : rule.operands) visit(operand.input);
        }
    } else if constexpr (is<T, WeightChange>) {
        visit(op.weights);
        for (auto& operand : op.rule.operands) visit(operand.input);
    }
}

template <class T, class Visit>
void visit_outputs(T& op, Visit visit) {
    const auto if_present = [&](auto& signal) {
        if (signal != no_signal) visit(signal);
    };
    if constexpr (requires { op.output; }) if_present(op.output);
    if constexpr (is<T, Expression>) {
        for (auto& output : op.outputs) if_present(output);
    } else if constexpr (is<T, Neurons>) {
        if_present(op.activity);
        if_present(op.total_current);
        for (auto& state : op.states) if_present(state);
        for (auto& readout : op.readouts) if_present(readout.output);
    } else if constexpr (is<T, LearnedProduct>) {
        if_present(op.present_weights);
    }
}

template <class Found, class Op>
std::vector<Found*> list_inputs(Op& op) {
    std::vector<Found*> found;
    std::visit([&](auto& kind) { visit_inputs(kind, [&](Found& input) { found.push_back(&input); }); }, op.kind);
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
    std::visit([&](auto& kind) { visit_outputs(kind, [&](SignalId& signal) { found.push_back(&signal); }); }, op.kind);
    return found;
}

std::vector<SignalId> outputs(const Operator& op) {
    std::vector<SignalId> found;
    std::visit([&](auto& kind) { visit_outputs(kind, [&](SignalId signal) { found.push_back(signal); }); }, op.kind);
    return found;
}

std::vector<OperatorId> writers(const Graph& graph) {
    std::vector<OperatorId> found(graph.signals.size(), no_operator);
    for (OperatorId id = 0; id < graph.operators.size(); ++id) {
        for (const SignalId signal : outputs(graph.operators[id])) found[signal] = id;
    }
    return found;
}

const char* kind_name(const Operator& op) {
    static constexpr std::array<const char*, std::variant_size_v<Kind>> names{
        "Constant",     "Sum",           "Filter",    "MatrixProduct", "SparseProduct", "Convolution",
        "Expression",   "PeriodicTable", "Piecewise", "Noise",         "Neurons",       "LearnedProduct",
        "WeightChange", "Probe",         "Stop"};
    return names[op.kind.index()];
}

}  // namespace nefsim::ir
