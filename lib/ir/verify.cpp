#include "ir/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "ir/order.hpp"
#include "ir/visit.hpp"

namespace nefsim::ir {
namespace {

bool is_matrix(const ArrayPtr& array) {
    return array && array->rank() == 2 && array->size() == array->rows() * array->columns();
}

bool has_size(const ArrayPtr& array, std::size_t size) { return array && array->size() == size; }

/// Checks one operator.
class Checker {
public:
    Checker(const Graph& graph, OperatorId id) : graph_(graph), id_(id), op_(graph.operators[id]) {}

    void claim_outputs(std::vector<OperatorId>& writer) const {
        require(op_.member < graph_.members.size(), "has no member");
        for_each_output(op_, [&](SignalId signal) {
            require(signal < writer.size(), "writes an unknown signal");
            require(writer[signal] == no_operator, "writes a signal that already has a writer");
            writer[signal] = id_;
            const Signal& written = graph_.signals[signal];
            require(!written.initial || written.initial->size() == written.size,
                    "has an initial value of another size");
        });
    }

    void check_terms(const Input& input, const std::vector<OperatorId>& writer) const {
        for (const Term& term : input.terms) {
            require(term.signal < writer.size(), "reads an unknown signal");
            require(writer[term.signal] != no_operator, "reads a signal without a writer");
            require(std::uint64_t{term.from} + term.count <= graph_.size_of(term.signal), "reads beyond a signal");
            require(std::uint64_t{term.to} + term.count <= input.size, "has a term beyond its input");
            require(!term.delayed || !graph_.operators[writer[term.signal]].as<Constant>(),
                    "reads a Constant with a delay");
        }
    }

    void operator()(const Constant& op) const {
        require(op.values != nullptr, "has no values");
        require_output(op.output, op.values->size());
    }

    void operator()(const Sum& op) const { require_output(op.output, op.input.size); }

    void operator()(const Filter& op) const {
        require_output(op.output, op.input.size);
        if (const auto* system = std::get_if<StateSpace>(&op.dynamics)) {
            const std::size_t order = system->b.size();
            require(system->a.size() == order * order && system->c.size() == order, "has matrices of unequal orders");
        } else if (const auto* sum = std::get_if<MovingSum>(&op.dynamics)) {
            require(!sum->taps.empty(), "has no taps");
        } else if (const auto* line = std::get_if<DelayLine>(&op.dynamics)) {
            require(line->steps >= 1, "delays by no steps");
        }
    }

    void operator()(const MatrixProduct& op) const { require_product(op.weights, op.input.size, op.output); }

    void operator()(const SparseProduct& op) const {
        require(op.weights && !op.weights->row_starts.empty(), "has no weights");
        const auto& [starts, columns, values] = *op.weights;
        require_output(op.output, starts.size() - 1);
        require(starts.front() == 0 && std::ranges::is_sorted(starts) && starts.back() == columns.size() &&
                    values.size() == columns.size(),
                "has rows that do not match its entries");
        require(std::ranges::all_of(columns, [&](std::uint32_t column) { return column < op.input.size; }),
                "has a column beyond its input");
    }

    void operator()(const Convolution& op) const {
        const auto area = [](Convolution::Pair size) { return std::size_t{size[0]} * size[1]; };
        require(op.groups > 0 && op.input_channels % op.groups == 0 && op.output_channels % op.groups == 0,
                "has groups that do not divide its channels");
        require(area(op.strides) > 0, "has a stride of 0");
        require(has_size(op.kernel, area(op.kernel_size) * (op.input_channels / op.groups) * op.output_channels),
                "has a kernel of the wrong size");
        require(op.input.size == area(op.input_size) * op.input_channels, "has an input of the wrong size");
        require_output(op.output, area(op.output_size) * op.output_channels);
    }

    void operator()(const Expression& op) const { require(op.program != nullptr, "has no program"); }

    void operator()(const HostCall& op) const { require(!op.ahead || op.input.size == 0, "runs ahead of its input"); }

    void operator()(const PeriodicTable& op) const {
        require(is_matrix(op.rows) && op.rows->rows() > 0, "has no rows");
        require_output(op.output, op.rows->columns());
    }

    void operator()(const Piecewise& op) const {
        const auto& starts = op.first_steps;
        require(!starts.empty() && starts.front() == 0 &&
                    std::ranges::adjacent_find(starts, std::greater_equal()) == starts.end(),
                "has first steps that do not rise strictly from 0");
        require(op.coefficients && op.coefficients->rank() == 3 && op.coefficients->shape[0] == starts.size() &&
                    op.coefficients->shape[1] > 0 && op.coefficients->size() == element_count(op.coefficients->shape),
                "lacks a polynomial for each piece");
        require_output(op.output, op.coefficients->shape[2]);
    }

    void operator()(const Noise& op) const { require(fits_law(op), "has values that do not fit its law"); }

    void operator()(const Neurons& op) const {
        require(!op.stages.empty(), "has no stages");
        require(has_size(op.bias, op.count), "lacks a bias for each neuron");
        require(op.gained.terms.empty() || has_size(op.gain, op.count), "lacks a gain for each neuron");
        require(op.vector.size == 0 || (is_matrix(op.encoders) && op.encoders->rows() == op.count &&
                                        op.encoders->columns() == op.vector.size),
                "has encoders of the wrong shape");
        require_per_neuron(op.gained, op.count);
        require_per_neuron(op.current, op.count);
        for (const Input& input : op.further) require_per_neuron(input, op.count);
        check_stages(op);
        require_output(op.activity, op.count);
        require_output(op.total_current, op.count);
        for (const SignalId state : op.states) require_output(state, op.count);
        for (const Readout& readout : op.readouts) require_product(readout.weights, op.count, readout.output);
    }

    void operator()(const LearnedProduct& op) const {
        require_product(op.weights, op.input.size, op.output);
        require_output(op.present_weights, op.weights->size());
        for (const Rule& rule : op.rules) check_rule(rule, op.weights->rows(), op.weights->columns());
    }

    void operator()(const WeightChange& op) const {
        const std::size_t size = std::size_t{op.rows} * op.columns;
        require(op.weights.size == size, "reads weights of the wrong size");
        require_output(op.output, size);
        check_rule(op.rule, op.rows, op.columns);
    }

    void operator()(const Probe& op) const {
        require(element_count(op.shape) == op.input.size, "has a shape that differs from its input");
    }

    void operator()(const Stop& op) const { require(op.input.size == 1, "needs one value"); }

private:
    void require(bool holds, const char* otherwise) const {
        if (holds) return;
        const std::string member = op_.member < graph_.members.size() ? graph_.members[op_.member].name : "?";
        throw std::logic_error(
            fmt::format("operator {} ({} of {}) {}", id_, kind_name(op_), printable(member), otherwise));
    }

    void require_output(SignalId signal, std::size_t size) const {
        require(signal == no_signal || graph_.size_of(signal) == size, "has an output of the wrong size");
    }

    void require_product(const ArrayPtr& weights, std::size_t columns, SignalId output) const {
        require(is_matrix(weights) && weights->columns() == columns, "lacks a column of weights for each input");
        require_output(output, weights->rows());
    }

    void require_per_neuron(const Input& input, std::uint32_t count) const {
        require(input.size == count || input.size == 0, "has an input without a value for each neuron");
    }

    void check_stages(const Neurons& op) const {
        std::size_t states = 0;
        std::size_t further = 0;
        const auto fits = [&](const types::NamedValues& field) {
            return has_size(field.values, 1) || has_size(field.values, op.count);
        };
        for (const auto& stage : op.stages) {
            states += stage.state.size();
            further += stage.further_inputs;
            require(std::ranges::all_of(stage.parameters, fits) && std::ranges::all_of(stage.state, fits),
                    "has a field with neither one value nor one for each neuron");
        }
        require(op.states.size() == states, "lacks an entry for each state");
        require(op.further.size() == further, "lacks an entry for each further input");
    }

    void check_rule(const Rule& rule, std::size_t rows, std::size_t columns) const {
        for (const auto& [side, input] : rule.operands) {
            const std::size_t size = side == Side::row ? rows : side == Side::column ? columns : 1;
            require(input.size == size, "has an operand of the wrong size");
        }
    }

    bool fits_law(const Noise& op) const {
        const std::size_t count = op.values.size();
        const std::size_t entries = op.entries;
        switch (op.law) {
            case Law::uniform:
            case Law::integer:
            case Law::gaussian: return count == 2;
            case Law::exponential:
            case Law::sqrt_beta: return count == 3;
            case Law::sphere: return count == 1;
            case Law::interpolated: return entries > 0 && count == 2 * entries;
            case Law::choice:
                return entries > 0 && (count == 2 * entries || op.output == no_signal ||
                                       count == entries + entries * graph_.size_of(op.output));
        }
        return false;
    }

    const Graph& graph_;
    OperatorId id_;
    const Operator& op_;
};

}  // namespace

void verify(const Graph& graph) {
    std::vector<OperatorId> writer(graph.signals.size(), no_operator);
    for (OperatorId id = 0; id < graph.operators.size(); ++id) Checker(graph, id).claim_outputs(writer);
    for (OperatorId id = 0; id < graph.operators.size(); ++id) {
        const Checker checker(graph, id);
        for_each_input(graph.operators[id], [&](const Input& input) { checker.check_terms(input, writer); });
        std::visit(checker, graph.operators[id].kind);
    }
    step_order(graph);  // throws on a cycle
}

}  // namespace nefsim::ir
