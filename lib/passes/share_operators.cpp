#include "passes/share_operators.hpp"

#include <bit>
#include <map>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "ir/order.hpp"
#include "ir/terms.hpp"
#include "ir/visit.hpp"
#include "passes/analysis.hpp"
#include "support/hash.hpp"

namespace nefsim::passes {
namespace {

std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
    return (std::rotl(hash, 29) ^ value) * 0x9E3779B97F4A7C15;
}

std::uint64_t mix_all(std::uint64_t hash, const std::vector<double>& values) {
    for (const double value : values) hash = mix(hash, std::bit_cast<std::uint64_t>(value));
    return hash;
}

/// Hashes and compares filters whole, and products by all but the values of their weights.
struct Likeness {
    std::size_t operator()(const ir::Input& input) const {
        std::uint64_t hash = input.size;
        for (const ir::Term& term : input.terms) {
            hash = mix(mix(mix(hash, term.signal), term.from), term.to);
            hash = mix(hash, std::bit_cast<std::uint64_t>(term.weight));
        }
        return hash;
    }
    std::size_t operator()(const ir::FirstOrder& lowpass) const { return std::bit_cast<std::uint64_t>(lowpass.rate); }
    std::size_t operator()(const ir::StateSpace& system) const { return mix_all(mix_all(0, system.a), system.c); }
    std::size_t operator()(const ir::MovingSum& sum) const { return sum.taps.size(); }
    std::size_t operator()(const ir::DelayLine& line) const { return line.steps; }
    std::size_t operator()(const ir::Filter* filter) const {
        return mix((*this)(filter->input), std::visit(*this, filter->dynamics));
    }
    std::size_t operator()(const ir::MatrixProduct* product) const {
        return mix((*this)(product->input), product->weights->rows());
    }

    bool operator()(const ir::Filter* a, const ir::Filter* b) const {
        return a->input == b->input && a->dynamics == b->dynamics;
    }
    bool operator()(const ir::MatrixProduct* a, const ir::MatrixProduct* b) const {
        return a->input == b->input && a->weights->shape == b->weights->shape;
    }
};

class Sharing {
public:
    explicit Sharing(ir::Graph& graph) : graph_(graph), originals_(graph.signals.size()) {
        std::iota(originals_.begin(), originals_.end(), 0);
    }

    /// Notes an operator, whose input must not change before `finish`.
    template <class Kind>
    void offer(Kind& op) {
        if (graph_.signals[op.output].initial) return;
        redirect(op.input);
        originals_[op.output] = original(op);
        if (originals_[op.output] != op.output) ++shared_;
    }

    std::size_t finish() {
        if (shared_ == 0) return 0;
        for (ir::Operator& op : graph_.operators) {
            ir::for_each_input(op, [&](ir::Input& input) { redirect(input); });
        }
        return shared_;
    }

private:
    void redirect(ir::Input& input) const {
        bool changed = false;
        for (ir::Term& term : input.terms) {
            changed = changed || originals_[term.signal] != term.signal;
            term.signal = originals_[term.signal];
        }
        if (changed) ir::normalize(input);
    }

    ir::SignalId original(const ir::Filter& filter) { return (*filters_.insert(&filter).first)->output; }

    ir::SignalId original(const ir::MatrixProduct& product) {
        const ir::MatrixProduct& first = **products_.insert(&product).first;
        if (first.weights == product.weights || first.weights->values == product.weights->values) return first.output;
        const auto [known, is_new] = digests_.try_emplace(product.weights.get());
        if (is_new) known->second.add(*product.weights);
        return later_products_.try_emplace({first.output, known->second}, product.output).first->second;
    }

    ir::Graph& graph_;
    std::vector<ir::SignalId> originals_;
    std::size_t shared_ = 0;
    std::unordered_set<const ir::Filter*, Likeness, Likeness> filters_;
    std::unordered_set<const ir::MatrixProduct*, Likeness, Likeness> products_;  // the first of each shape and input
    std::map<std::pair<ir::SignalId, Digest>, ir::SignalId> later_products_;     // those that differ from that first
    std::unordered_map<const Array*, Digest> digests_;
};

}  // namespace

std::size_t share_operators(ir::Graph& graph) {
    Sharing sharing(graph);
    for (const ir::OperatorId id : ir::step_order(graph)) {
        if (auto* filter = graph.operators[id].as<ir::Filter>()) sharing.offer(*filter);
        if (auto* product = graph.operators[id].as<ir::MatrixProduct>()) sharing.offer(*product);
    }
    return sharing.finish();
}

std::size_t share_decoders(ir::Graph& graph) {
    const Uses uses(graph);
    Sharing sharing(graph);
    for (ir::Operator& op : graph.operators) {
        auto* product = op.as<ir::MatrixProduct>();
        if (product && decoded_neurons(*product, uses)) sharing.offer(*product);
    }
    return sharing.finish();
}

}  // namespace nefsim::passes
