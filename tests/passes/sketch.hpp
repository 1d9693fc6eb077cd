// Small graphs in a few lines.
#pragma once
#include <algorithm>
#include <cstdlib>
#include <random>
#include <string>

#include "ir/graph.hpp"

namespace nefsim::testing {

/// Every pass and every step of lowering is followed by the verifier.
inline const int verifies = setenv("NEFSIM_VERIFY", "1", 1);

/// Each function adds an operator, with a member of its own and random weights, and returns an input that reads it.
class Sketch {
public:
    explicit Sketch(unsigned seed = 1) : random_(seed) {}

    ir::Graph graph;

    std::uint32_t below(std::size_t limit) { return static_cast<std::uint32_t>(random_() % limit); }
    double number() { return (below(2000) - 999.5) / 1000; }
    ArrayPtr array(Shape shape, double scale = 1) {
        Array result = Array::filled(std::move(shape));
        for (double& value : result.values) value = scale * number();
        return share(std::move(result));
    }

    ir::Input constant(std::uint32_t size) { return add(ir::Constant{array({size})}, size); }
    ir::Input parameter(std::uint32_t size) { return add(ir::Parameter{"p", array({size})}, size); }
    ir::Input source(std::uint32_t size) { return add(ir::PeriodicTable{array({5, size})}, size); }
    ir::Input sum(const ir::Input& input) { return add(ir::Sum{input}, input.size); }
    ir::Input filter(const ir::Input& input, ir::Dynamics dynamics) {
        return add(ir::Filter{std::move(dynamics), input}, input.size);
    }
    ir::Input synapse(const ir::Input& input, double rate = 0.2) {
        return delayed(filter(input, ir::FirstOrder{rate}));
    }
    ir::Input product(ArrayPtr weights, const ir::Input& input) {
        const auto rows = static_cast<std::uint32_t>(weights->rows());
        return add(ir::MatrixProduct{std::move(weights), input}, rows);
    }
    ir::Input product(std::uint32_t rows, const ir::Input& input) {
        return product(array({rows, input.size}, 2.0 / input.size), input);
    }
    ir::Input sparse(std::uint32_t rows, const ir::Input& input) {
        ir::Pattern pattern{{0}};
        for (std::uint32_t row = 0; row < rows; ++row) {
            pattern.columns.push_back(below(input.size));
            pattern.row_starts.push_back(row + 1);
        }
        return add(ir::SparseProduct{{array({rows}), std::make_shared<ir::Pattern>(pattern)}, input}, rows);
    }

    /// Returns the activity.
    ir::Input neurons(std::uint32_t count, const ir::Input& vector, double spike_height = 1000) {
        const ir::SignalId activity = graph.add_signal(count);
        if (spike_height > 0) graph.set_type(activity, ir::Type::spikes, spike_height);
        append(ir::Neurons{.count = count,
                           .stages = {{.name = "lif_step"}},
                           .bias = array({count}),
                           .gain = array({count}),
                           .encoders = array({count, vector.size}, 1.0 / vector.size),
                           .vector = vector,
                           .gained = {count, {}},
                           .current = {count, {}},
                           .activity = activity,
                           .total_current = graph.add_signal(count)});
        return graph.whole(activity);
    }

    void probe(const ir::Input& input) {
        append(ir::Probe{{std::to_string(graph.operators.size()), {input.size}}, input});
    }

    void append(ir::Kind kind) {
        graph.members.push_back({"node", "n" + std::to_string(graph.members.size())});
        graph.add(std::move(kind), static_cast<ir::MemberId>(graph.members.size() - 1));
    }

    static ir::Input delayed(ir::Input input) {
        for (ir::Term& term : input.terms) term.delayed = true;
        return input;
    }
    /// Of an input with one term.
    static ir::Input slice(ir::Input input, std::uint32_t from, std::uint32_t count) {
        input.terms[0].from += from;
        input.size = input.terms[0].count = count;
        return input;
    }
    static ir::Input join(ir::Input first, const ir::Input& second) {
        for (ir::Term term : second.terms) {
            term.to += first.size;
            first.terms.push_back(term);
        }
        first.size += second.size;
        return first;
    }

    template <class Kind>
    std::size_t count() const {
        return std::ranges::count_if(graph.operators, [](const ir::Operator& op) { return op.as<Kind>() != nullptr; });
    }
    template <class Kind>
    Kind& last() {
        for (std::size_t id = graph.operators.size(); id-- > 0;) {
            if (auto* op = graph.operators[id].as<Kind>()) return *op;
        }
        throw std::logic_error("the graph has no such operator");
    }

    template <class Kind>
    ir::Input add(Kind op, std::uint32_t size) {
        const ir::SignalId output = op.output = graph.add_signal(size);
        append(std::move(op));
        return graph.whole(output);
    }

private:
    std::mt19937 random_;
};

inline ir::Input operator+(ir::Input first, const ir::Input& second) {
    first.terms.insert(first.terms.end(), second.terms.begin(), second.terms.end());
    return first;
}

}  // namespace nefsim::testing
