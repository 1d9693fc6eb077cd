// A plain simulator on the host, to compare a graph before and after the passes.
#pragma once
#include <algorithm>
#include <cmath>
#include <map>
#include <string>
#include <vector>

#include "ir/graph.hpp"
#include "ir/order.hpp"

namespace nefsim::testing {

using Values = std::vector<double>;
using Traces = std::map<std::string, Values>;  // each probe's samples, one after another

/// Runs the linear operators and tables. Neurons of every type give tanh(J).
class Interpreter {
public:
    explicit Interpreter(const ir::Graph& graph) : graph_(graph), histories_(graph.signals.size()) {
        for (const ir::Signal& signal : graph.signals) {
            now_.push_back(signal.initial ? signal.initial->values : Values(signal.size));
        }
    }

    Traces run(std::size_t steps) {
        const auto order = ir::step_order(graph_);
        for (step_ = 1; step_ <= steps; ++step_) {
            before_ = now_;
            for (const ir::OperatorId id : order) {
                std::visit([this](const auto& op) { apply(op); }, graph_.operators[id].kind);
            }
        }
        return traces_;
    }

private:
    Values gather(const ir::Input& input) const {
        Values sum(input.size);
        for (const ir::Term& term : input.terms) {
            const Values& source = (term.delayed ? before_ : now_)[term.signal];
            for (std::size_t i = 0; i < term.count; ++i) sum[term.to + i] += term.weight * source[term.from + i];
        }
        return sum;
    }

    static Values multiply(const Array& weights, const Values& input) {
        Values output(weights.rows());
        for (std::size_t i = 0; i < weights.size(); ++i) {
            output[i / input.size()] += weights.values[i] * input[i % input.size()];
        }
        return output;
    }

    /// The output of a filter `age` steps after an impulse.
    static double response(const ir::Dynamics& dynamics, std::size_t age) {
        if (const auto* lowpass = std::get_if<ir::FirstOrder>(&dynamics)) {
            return lowpass->rate * std::pow(1 - lowpass->rate, age);
        }
        if (const auto* sum = std::get_if<ir::MovingSum>(&dynamics)) return age < sum->taps.size() ? sum->taps[age] : 0;
        if (const auto* line = std::get_if<ir::DelayLine>(&dynamics)) return age == line->steps ? 1 : 0;
        const auto& system = std::get<ir::StateSpace>(dynamics);  // of order 1
        return age == 0 ? system.d : system.c[0] * std::pow(1 + system.a[0], age - 1) * system.b[0];
    }

    void write(ir::SignalId signal, Values values) {
        if (signal != ir::no_signal) now_[signal] = std::move(values);
    }

    void apply(const ir::Constant& op) { write(op.output, op.values->values); }
    void apply(const ir::Parameter& op) { write(op.output, op.values->values); }
    void apply(const ir::Sum& op) { write(op.output, gather(op.input)); }
    void apply(const ir::MatrixProduct& op) { write(op.output, multiply(*op.weights, gather(op.input))); }

    void apply(const ir::SparseProduct& op) {
        const Values input = gather(op.input);
        const auto& [starts, columns] = *op.weights.pattern;
        const Values& values = op.weights->values;
        Values output(starts.size() - 1);
        for (std::size_t row = 0; row < output.size(); ++row) {
            for (auto i = starts[row]; i < starts[row + 1]; ++i) output[row] += values[i] * input[columns[i]];
        }
        write(op.output, output);
    }

    void apply(const ir::PeriodicTable& op) {
        Values row(op.rows->columns());
        for (std::size_t i = 0; i < row.size(); ++i) row[i] = (*op.rows)(step_ % op.rows->rows(), i);
        write(op.output, row);
    }

    void apply(const ir::Filter& op) {
        auto& history = histories_[op.output];
        history.push_back(gather(op.input));
        Values output(op.input.size);
        for (std::size_t age = 0; age < history.size(); ++age) {
            const double weight = response(op.dynamics, age);
            for (std::size_t i = 0; i < output.size(); ++i) output[i] += weight * history[history.size() - 1 - age][i];
        }
        write(op.output, output);
    }

    void apply(const ir::Neurons& op) {
        Values current = op.encoders ? multiply(*op.encoders, gather(op.vector)) : Values(op.count);
        const Values gained = gather(op.gained);
        const Values direct = gather(op.current);
        Values activity(op.count);
        for (std::size_t i = 0; i < op.count; ++i) {
            current[i] += op.bias->values[i] + op.gain->values[i] * gained[i] + direct[i];
            activity[i] = std::tanh(current[i]);
        }
        write(op.total_current, current);
        write(op.activity, activity);
        for (const ir::Readout& readout : op.readouts) write(readout.output, multiply(*readout.weights, activity));
    }

    void apply(const ir::Probe& op) {
        for (const double value : gather(op.input)) traces_[op.recording.name].push_back(value);
    }

    template <class Other>
    void apply(const Other&) {
        throw std::logic_error("the interpreter lacks this operator");
    }

    const ir::Graph& graph_;
    std::size_t step_ = 0;
    std::vector<Values> now_;
    std::vector<Values> before_;
    std::vector<std::vector<Values>> histories_;  // each filter's inputs so far, by its output
    Traces traces_;
};

/// The largest difference between two runs as a share of the peak, or of 1 if that is more.
inline double difference(const Traces& a, const Traces& b) {
    if (a.size() != b.size()) return INFINITY;
    double peak = 1;
    double largest = 0;
    for (const auto& [name, values] : a) {
        const Values& others = b.at(name);
        if (values.size() != others.size()) return INFINITY;
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (!std::isfinite(values[i] - others[i])) return INFINITY;
            peak = std::max(peak, std::abs(values[i]));
            largest = std::max(largest, std::abs(values[i] - others[i]));
        }
    }
    return largest / peak;
}

}  // namespace nefsim::testing
