#include <map>
#include <numeric>
#include <unordered_map>

#include "ir/digest.hpp"
#include "ir/order.hpp"
#include "ir/terms.hpp"
#include "ir/visit.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

class Sharing {
public:
    explicit Sharing(ir::Graph& graph) : graph_(graph), originals_(graph.signals.size()) {
        std::iota(originals_.begin(), originals_.end(), 0);
    }

    /// Notes a filter or a product, which must not change before `finish`.
    void offer(ir::Operator& op) {
        auto* product = op.as<ir::MatrixProduct>();
        const ir::SignalId output = product ? product->output : op.as<ir::Filter>()->output;
        if (graph_.signals[output].initial) return;
        ir::for_each_input(op, [&](ir::Input& input) { redirect(input); });
        Digest key = ir::digest_but_for_weights(op);
        if (product) {
            // Weights are hashed only where they differ from those of the first that is otherwise the same.
            const Array* own = product->weights.values.get();
            const Array* first = first_weights_.try_emplace(key, own).first->second;
            if (first != own && first->values != own->values) key.add(digest_of(*own));
        }
        originals_[output] = outputs_.try_emplace(key, output).first->second;
        if (originals_[output] != output) ++shared_;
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

    const Digest& digest_of(const Array& weights) {
        const auto [known, is_new] = digests_.try_emplace(&weights);
        return is_new ? known->second.add(weights) : known->second;
    }

    ir::Graph& graph_;
    std::vector<ir::SignalId> originals_;
    std::size_t shared_ = 0;
    std::map<Digest, ir::SignalId> outputs_;
    std::map<Digest, const Array*> first_weights_;
    std::unordered_map<const Array*, Digest> digests_;
};

}  // namespace

std::size_t share_operators(ir::Graph& graph) {
    Sharing sharing(graph);
    for (const ir::OperatorId id : ir::step_order(graph)) {
        ir::Operator& op = graph.operators[id];
        if (op.as<ir::Filter>() || op.as<ir::MatrixProduct>()) sharing.offer(op);
    }
    return sharing.finish();
}

std::size_t share_decoders(ir::Graph& graph) {
    const Uses uses(graph);
    Sharing sharing(graph);
    for (ir::Operator& op : graph.operators) {
        auto* product = op.as<ir::MatrixProduct>();
        if (product && decoded_neurons(*product, uses)) sharing.offer(op);
    }
    return sharing.finish();
}

}  // namespace nefsim::passes
