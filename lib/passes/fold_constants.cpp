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

template <class Kind, class... Kinds>
constexpr bool is_one_of = (std::is_same_v<Kind, Kinds> || ...);

class Folder {
public:
    explicit Folder(ir::Graph& graph) : graph_(graph), uses_(graph) {}

    bool fold(ir::Operator& op) const {
        return std::visit(
            [&]<class Kind>(Kind& kind) {
                if constexpr (is_one_of<Kind, ir::Filter, ir::MatrixProduct, ir::SparseProduct, ir::Convolution>) {
                    if (kind.input.terms.empty()) {
                        op.kind = ir::Sum{{graph_.size_of(kind.output), {}}, kind.output};
                        return true;
                    }
                }
                if constexpr (is_one_of<Kind, ir::Sum, ir::MatrixProduct, ir::SparseProduct>) {
                    return evaluate(op, kind);
                } else if constexpr (is_one_of<Kind, ir::Neurons>) {
                    const bool folded = fold_into_bias(kind);
                    return drop_encoders(kind) || folded;
                } else {
                    return false;
                }
            },
            op.kind);
    }

private:
    bool is_constant(const ir::Term& term) const { return uses_.written_by<ir::Constant>(term.signal) != nullptr; }

    bool has_constant(const ir::Input& input) const {
        return std::ranges::any_of(input.terms, [&](const ir::Term& term) { return is_constant(term); });
    }

    Values constant_part(const ir::Input& input) const {
        Values sum(input.size);
        for (const ir::Term& term : input.terms) {
            const auto* constant = uses_.written_by<ir::Constant>(term.signal);
            for (std::size_t i = 0; constant && i < term.count; ++i) {
                sum[term.to + i] += term.weight * constant->values->values[term.from + i];
            }
        }
        return sum;
    }

    template <class Linear>
    bool evaluate(ir::Operator& op, const Linear& linear) const {
        const auto& terms = linear.input.terms;
        if (terms.empty() || uses_.is_read_delayed(linear.output) ||
            !std::ranges::all_of(terms, [&](const ir::Term& term) { return is_constant(term); })) {
            return false;
        }
        Values values = constant_part(linear.input);
        if constexpr (requires { linear.weights; }) values = multiply(linear.weights, values);
        if (!fits_every_precision(values)) return false;
        op.kind = ir::Constant{share(Array::vector(std::move(values))), linear.output};
        return true;
    }

    bool fold_into_bias(ir::Neurons& neurons) const {
        const bool encoded = has_constant(neurons.vector);
        const bool gained = has_constant(neurons.gained);
        const bool direct = has_constant(neurons.current);
        if (!encoded && !gained && !direct) return false;

        Values bias = neurons.bias->values;
        const auto add = [&](const Values& current, const Array* gain = nullptr) {
            for (std::size_t i = 0; i < bias.size(); ++i) bias[i] += gain ? gain->values[i] * current[i] : current[i];
        };
        if (encoded) add(multiply(neurons.encoders, constant_part(neurons.vector)));
        if (gained) add(constant_part(neurons.gained), neurons.gain.get());
        if (direct) add(constant_part(neurons.current));
        if (!fits_every_precision(bias)) return false;

        neurons.bias = share(Array::vector(std::move(bias)));
        for (ir::Input* input : {&neurons.vector, &neurons.gained, &neurons.current}) {
            std::erase_if(input->terms, [&](const ir::Term& term) { return is_constant(term); });
        }
        return true;
    }

    static bool drop_encoders(ir::Neurons& neurons) {
        if (neurons.vector.size == 0 || !neurons.vector.terms.empty()) return false;
        neurons.vector.size = 0;
        neurons.encoders = {};
        return true;
    }

    ir::Graph& graph_;
    Uses uses_;
};

}  // namespace

std::size_t fold_constants(ir::Graph& graph) {
    const Folder folder(graph);
    std::size_t changed = 0;
    for (const ir::OperatorId id : ir::step_order(graph)) changed += folder.fold(graph.operators[id]) ? 1 : 0;
    return changed;
}

}  // namespace nefsim::passes
