#include <algorithm>
#include <cmath>
#include <limits>

#include "ir/order.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

using Values = std::vector<double>;

/// What overflows on the device is left to happen there, where it is reported with its step.
bool fits_every_precision(const Values& values) {
    return std::ranges::all_of(values,
                               [](double value) { return std::abs(value) <= std::numeric_limits<float>::max(); });
}

Values multiply(const ir::Weights& weights, const Values& input) {
    const ir::Pattern* const pattern = weights.pattern.get();
    Values output(pattern ? pattern->rows() : weights.rows());
    for (std::size_t row = 0; row < output.size(); ++row) {
        const std::size_t first = pattern ? pattern->row_starts[row] : row * input.size();
        const std::size_t end = pattern ? pattern->row_starts[row + 1] : first + input.size();
        for (std::size_t i = first; i < end; ++i) {
            output[row] += weights->values[i] * input[pattern ? pattern->columns[i] : i - first];
        }
    }
    return output;
}

bool is_constant(const ir::Term& term, const Uses& uses) {
    return uses.written_by<ir::Constant>(term.signal) != nullptr;
}

bool has_constant(const ir::Input& input, const Uses& uses) {
    return std::ranges::any_of(input.terms, [&](const ir::Term& term) { return is_constant(term, uses); });
}

Values constant_part(const ir::Input& input, const Uses& uses) {
    Values sum(input.size);
    for (const ir::Term& term : input.terms) {
        const auto* constant = uses.written_by<ir::Constant>(term.signal);
        for (std::size_t i = 0; constant && i < term.count; ++i) {
            sum[term.to + i] += term.weight * constant->values->values[term.from + i];
        }
    }
    return sum;
}

template <class Linear>
bool evaluate(ir::Operator& op, const Linear& linear, const Uses& uses) {
    const auto& terms = linear.input.terms;
    if (terms.empty() || uses.is_read_delayed(linear.output) ||
        !std::ranges::all_of(terms, [&](const ir::Term& term) { return is_constant(term, uses); })) {
        return false;
    }
    Values values = constant_part(linear.input, uses);
    if constexpr (requires { linear.weights; }) values = multiply(linear.weights, values);
    if (!fits_every_precision(values)) return false;
    op.kind = ir::Constant{share(Array::vector(std::move(values))), linear.output};
    return true;
}

bool fold_into_bias(ir::Neurons& neurons, const Uses& uses) {
    const bool encoded = has_constant(neurons.vector, uses);
    const bool gained = has_constant(neurons.gained, uses);
    const bool direct = has_constant(neurons.current, uses);
    if (!encoded && !gained && !direct) return false;

    Values bias = neurons.bias->values;
    const auto add = [&](const Values& current, const Array* gain = nullptr) {
        for (std::size_t i = 0; i < bias.size(); ++i) bias[i] += gain ? gain->values[i] * current[i] : current[i];
    };
    if (encoded) add(multiply(neurons.encoders, constant_part(neurons.vector, uses)));
    if (gained) add(constant_part(neurons.gained, uses), neurons.gain.get());
    if (direct) add(constant_part(neurons.current, uses));
    if (!fits_every_precision(bias)) return false;

    neurons.bias = share(Array::vector(std::move(bias)));
    for (ir::Input* input : {&neurons.vector, &neurons.gained, &neurons.current}) {
        std::erase_if(input->terms, [&](const ir::Term& term) { return is_constant(term, uses); });
    }
    return true;
}

bool drop_encoders(ir::Neurons& neurons) {
    if (neurons.vector.size == 0 || !neurons.vector.terms.empty()) return false;
    neurons.vector.size = 0;
    neurons.encoders = {};
    return true;
}

template <class Kind, class... Kinds>
constexpr bool is_one_of = (std::is_same_v<Kind, Kinds> || ...);

template <class Kind>
bool fold_operator(ir::Operator& op, Kind& kind, const ir::Graph& graph, const Uses& uses) {
    if constexpr (is_one_of<Kind, ir::Filter, ir::MatrixProduct, ir::SparseProduct, ir::Convolution>) {
        if (kind.input.terms.empty()) {
            op.kind = ir::Sum{{graph.size_of(kind.output), {}}, kind.output};
            return true;
        }
    }
    if constexpr (is_one_of<Kind, ir::Sum, ir::MatrixProduct, ir::SparseProduct>) {
        return evaluate(op, kind, uses);
    } else if constexpr (is_one_of<Kind, ir::Neurons>) {
        const bool folded = fold_into_bias(kind, uses);
        return drop_encoders(kind) || folded;
    } else {
        return false;
    }
}

}  // namespace

std::size_t fold_constants(ir::Graph& graph) {
    const Uses uses(graph);
    std::size_t changed = 0;
    for (const ir::OperatorId id : ir::step_order(graph)) {
        ir::Operator& op = graph.operators[id];
        if (std::visit([&](auto& kind) { return fold_operator(op, kind, graph, uses); }, op.kind)) ++changed;
    }
    return changed;
}

}  // namespace nefsim::passes
