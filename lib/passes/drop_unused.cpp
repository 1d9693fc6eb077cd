#include <algorithm>

#include "ir/visit.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

/// No probe of a model lacks a name.
bool is_anchor(const ir::Operator& op) { return op.as<ir::Probe>() && op.as<ir::Probe>()->recording.name.empty(); }

bool has_probes(const ir::Graph& graph) {
    // From the end, where probes usually stand.
    return std::any_of(graph.operators.rbegin(), graph.operators.rend(),
                       [&](const ir::Operator& op) { return op.as<ir::Probe>() && !is_anchor(op); });
}

bool has_effects(const ir::Operator& op) {
    return std::visit([](const auto& kind) { return kind.has_effects(); }, op.kind);
}

/// The operators and signals that the roots depend on.
class Liveness {
public:
    explicit Liveness(const ir::Graph& graph)
        : writers_(graph.signals.size()), live_(graph.operators.size()), read_(graph.signals.size()) {
        const bool probed = has_probes(graph);
        std::vector<ir::OperatorId> roots;
        for (ir::OperatorId id = 0; id < live_.size(); ++id) {
            const ir::Operator& op = graph.operators[id];
            ir::for_each_output(op, [&](ir::SignalId signal) { writers_[signal] = id; });
            ir::for_each_term(op, [&](const ir::Term& term) { sources_.push_back(term.signal); });
            starts_.push_back(sources_.size());
            if (has_effects(op) || (!probed && op.as<ir::Neurons>())) roots.push_back(id);
        }
        for (const ir::OperatorId root : roots) add_root(root);
    }

    bool is_live(ir::OperatorId id) const { return live_[id]; }
    bool is_read(ir::SignalId signal) const { return read_[signal]; }

    void add_root(ir::OperatorId root) {
        reach(root);
        while (!pending_.empty()) {
            const ir::OperatorId id = pending_.back();
            pending_.pop_back();
            for (std::size_t i = starts_[id]; i < starts_[id + 1]; ++i) {
                read_[sources_[i]] = true;
                reach(writers_[sources_[i]]);
            }
        }
    }

private:
    void reach(ir::OperatorId id) {
        if (live_[id]) return;
        live_[id] = true;
        pending_.push_back(id);
    }

    // What each operator reads, packed: operators are too large to visit in a random order.
    std::vector<ir::SignalId> sources_;
    std::vector<std::size_t> starts_{0};
    std::vector<ir::OperatorId> writers_;
    std::vector<bool> live_;
    std::vector<bool> read_;
    std::vector<ir::OperatorId> pending_;
};

void clear_unread_outputs(ir::Operator& op, const Liveness& liveness) {
    if (has_effects(op)) return;
    ir::for_each_output(op, [&](ir::SignalId& signal) {
        if (!liveness.is_read(signal)) signal = ir::no_signal;
    });
    if (auto* neurons = op.as<ir::Neurons>()) {
        std::erase_if(neurons->readouts, [](const ir::Readout& readout) { return readout.output == ir::no_signal; });
    }
}

}  // namespace

std::size_t drop_unused(ir::Graph& graph) {
    const Liveness liveness(graph);
    auto& operators = graph.operators;
    const std::size_t before = operators.size();
    std::size_t kept = 0;
    for (ir::OperatorId id = 0; id < before; ++id) {
        if (!liveness.is_live(id)) continue;
        clear_unread_outputs(operators[id], liveness);
        if (kept != id) operators[kept] = std::move(operators[id]);
        ++kept;
    }
    operators.resize(kept);
    return before - kept;
}

void add_anchors(ir::Graph& graph) {
    if (has_probes(graph)) return;
    Liveness liveness(graph);
    std::vector<bool> has_reader(graph.signals.size());
    for (const ir::Operator& op : graph.operators) {
        ir::for_each_term(op, [&](const ir::Term& term) { has_reader[term.signal] = true; });
    }
    std::vector<ir::Operator> anchors;
    // First the ends of chains; what is left then lies in loops or before them.
    for (const bool ends_only : {true, false}) {
        for (auto id = static_cast<ir::OperatorId>(graph.operators.size()); id-- > 0;) {
            if (liveness.is_live(id)) continue;
            ir::for_each_output(graph.operators[id], [&](ir::SignalId signal) {
                if (ends_only && has_reader[signal]) return;
                anchors.push_back(
                    {ir::Probe{{.shape = {graph.size_of(signal)}}, graph.whole(signal)}, graph.operators[id].member});
                liveness.add_root(id);
            });
        }
    }
    append(graph, std::move(anchors));
}

void remove_anchors(ir::Graph& graph) { std::erase_if(graph.operators, is_anchor); }

}  // namespace nefsim::passes
