// Walks over what an operator reads and writes, without building a list.
#pragma once
#include <type_traits>
#include <variant>

#include "ir/operators.hpp"

namespace nefsim::ir {
namespace detail {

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

}  // namespace detail

/// Calls `visit` with each `Input` of an `Operator`, which may be const.
template <class Op, class Visit>
void for_each_input(Op& op, Visit visit) {
    std::visit([&](auto& kind) { detail::visit_inputs(kind, visit); }, op.kind);
}

/// Calls `visit` with each `SignalId` that an `Operator` writes, leaving out each `no_signal`.
template <class Op, class Visit>
void for_each_output(Op& op, Visit visit) {
    std::visit([&](auto& kind) { detail::visit_outputs(kind, visit); }, op.kind);
}

/// Calls `visit` with each `Term` of each input.
template <class Op, class Visit>
void for_each_term(Op& op, Visit visit) {
    for_each_input(op, [&](auto& input) {
        for (auto& term : input.terms) visit(term);
    });
}

}  // namespace nefsim::ir
