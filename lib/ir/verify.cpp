#include "ir/verify.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "ir/order.hpp"
#include "ir/spikes.hpp"
#include "ir/visit.hpp"
#include "support/environment.hpp"

namespace nefsim::ir {
namespace {

void claim_outputs(const Graph& graph, OperatorId id, std::vector<OperatorId>& writer) {
    const Checker check(graph, id);
    check.require(graph.operators[id].member < graph.members.size(), "has no member");
    for_each_output(graph.operators[id], [&](SignalId signal) {
        check.require(signal < writer.size(), "writes an unknown signal");
        check.require(writer[signal] == no_operator, "writes a signal that already has a writer");
        writer[signal] = id;
        const Signal& written = graph.signals[signal];
        check.require(!written.initial || written.initial->size() == written.size,
                      "has an initial value of another size");
    });
}

void check_terms(const Graph& graph, OperatorId id, const std::vector<OperatorId>& writer, std::vector<bool>& is_read) {
    const Checker check(graph, id);
    const Operator& op = graph.operators[id];
    const bool reads_fixed_point = std::visit(
        []<class T>(const T&) {
            return requires { T::reads_fixed_point; };
        },
        op.kind);
    for_each_input(op, [&](const Input& input) {
        for (const Term& term : input.terms) {
            check.require(term.signal < writer.size(), "reads an unknown signal");
            check.require(writer[term.signal] != no_operator, "reads a signal without a writer");
            const Signal& signal = graph.signals[term.signal];
            check.require(std::uint64_t{term.from} + term.count <= signal.size, "reads beyond a signal");
            check.require(std::uint64_t{term.to} + term.count <= input.size, "has a term beyond its input");
            check.require(!term.delayed || !graph.operators[writer[term.signal]].as<Constant>(),
                          "reads a Constant with a delay");
            const bool collects = signal.type == Type::fixed_point && reads_fixed_point && !is_read[term.signal] &&
                                  input == graph.whole(term.signal);
            check.require(signal.type == Type::reals || signal.type == Type::spikes || collects,
                          "reads a signal of the wrong type");
            is_read[term.signal] = true;
        }
    });
}

}  // namespace

void Checker::require(bool holds, const char* otherwise) const {
    if (holds) return;
    const Operator& op = graph_.operators[id_];
    const std::string member = op.member < graph_.members.size() ? graph_.members[op.member].name : "?";
    throw std::logic_error(fmt::format("operator {} ({} of {}) {}", id_, kind_name(op), printable(member), otherwise));
}

std::uint32_t Checker::size_of(SignalId signal) const { return signal == no_signal ? 0 : graph_.size_of(signal); }

void Checker::output(Output output, std::size_t size, Type other) const {
    if (output == no_signal) return;
    const Signal& signal = graph_.signals[output];
    require(signal.size == size, "has an output of the wrong size");
    require(signal.type == Type::reals || signal.type == other, "has an output of the wrong type");
}

void Checker::output_in_parts(Output parts, std::size_t size) const {
    if (parts != no_signal) output(parts, size * graph_.signals[parts].parts);
}

void Checker::same_values(const Input& input, Output copy) const {
    const bool are_spikes = copy != no_signal && graph_.signals[copy].unit == spike_unit(graph_, input);
    output(copy, input.size, are_spikes ? Type::spikes : Type::reals);
}

void Checker::spikes(const Input& input) const {
    require(input.terms.empty() || spike_unit(graph_, input) > 0, "reads something other than spikes");
}

void Checker::product(const Weights& weights, std::size_t columns, Output result) const {
    require(weights.is_matrix() && weights.columns() == columns, "lacks a column of weights for each input");
    output_in_parts(result, weights.rows());
}

void verify(const Graph& graph) {
    std::vector<OperatorId> writer(graph.signals.size(), no_operator);
    std::vector<bool> is_read(writer.size());
    for (OperatorId id = 0; id < graph.operators.size(); ++id) claim_outputs(graph, id, writer);
    for (OperatorId id = 0; id < graph.operators.size(); ++id) {
        check_terms(graph, id, writer, is_read);
        std::visit([&](const auto& kind) { kind.check(Checker(graph, id)); }, graph.operators[id].kind);
    }
    step_order(graph);  // throws on a cycle
}

void verify_in_tests(const Graph& graph) {
    if (!environment("NEFSIM_VERIFY").empty()) verify(graph);
}

}  // namespace nefsim::ir
