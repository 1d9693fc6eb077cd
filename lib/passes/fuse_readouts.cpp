#include <algorithm>
#include <span>

#include "ir/terms.hpp"
#include "ir/visit.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

/// For all readouts of one ensemble together, whose sums the kernel has to hold.
constexpr std::size_t most_rows = 64;
/// Shorter sums are gathered as fast as they are read out.
constexpr std::size_t least_terms_per_row = 8;

bool has_room(const ir::Neurons& neurons, std::size_t rows) { return neurons.readout_rows() + rows <= most_rows; }

bool fuse_product(ir::Operator& op, ir::Graph& graph, const Uses& uses) {
    auto* product = op.as<ir::MatrixProduct>();
    ir::Neurons* neurons = product ? decoded_neurons(*product, uses) : nullptr;
    if (!neurons || !has_room(*neurons, product->weights->rows())) return false;
    neurons->readouts.push_back(
        {scatter_columns(product->weights.values, product->input, neurons->count), product->output});
    product->output = graph.add_signal(graph.size_of(product->output));  // unread, so the product will be dropped
    return true;
}

/// The elements that the terms add to, in order; none if they are too many for a readout.
std::vector<std::uint32_t> few_targets(std::span<const ir::Term> terms) {
    std::vector<std::uint32_t> targets;
    for (const ir::Term& term : terms) {
        for (std::uint32_t target = term.to; target < term.to + term.count; ++target) {
            const auto place = std::ranges::lower_bound(targets, target);
            if (place == targets.end() || *place != target) targets.insert(place, target);
            if (targets.size() > most_rows) return {};
        }
    }
    return targets;
}

/// Turns `terms`, which read one activity, into a readout if that pays, and appends their replacements.
bool fuse_terms(std::span<const ir::Term> terms, ir::Neurons& neurons, ir::Graph& graph,
                std::vector<ir::Term>& result) {
    const std::size_t entries = entry_count(terms);
    const auto targets = few_targets(terms);
    if (targets.empty() || entries < least_terms_per_row * targets.size() || !covers_enough(entries, neurons) ||
        !has_room(neurons, targets.size())) {
        return false;
    }
    Array weights = Array::filled({targets.size(), neurons.count});
    for (const ir::Term& term : terms) {
        const std::size_t row = std::ranges::lower_bound(targets, term.to) - targets.begin();
        for (std::size_t i = 0; i < term.count; ++i) weights(row + i, term.from + i) += term.weight;
    }
    const ir::SignalId output = graph.add_signal(static_cast<std::uint32_t>(targets.size()));
    neurons.readouts.push_back({share(std::move(weights)), output});
    for (std::uint32_t row = 0; row < targets.size(); ++row) result.push_back({output, row, targets[row], 1});
    return true;
}

std::size_t fuse_sums(ir::Input& input, ir::Graph& graph, const Uses& uses) {
    if (input.terms.size() < least_terms_per_row) return 0;
    std::vector<ir::Term> on_activities;
    std::vector<ir::Term> result;
    for (const ir::Term& term : input.terms) {
        (!term.delayed && uses.activity_of(term.signal) ? on_activities : result).push_back(term);
    }
    std::ranges::stable_sort(on_activities, {}, &ir::Term::signal);
    std::size_t fused = 0;
    for (auto first = on_activities.begin(), last = first; first != on_activities.end(); first = last) {
        last = std::ranges::upper_bound(on_activities, first->signal, {}, &ir::Term::signal);
        if (fuse_terms({first, last}, *uses.activity_of(first->signal), graph, result)) {
            ++fused;
        } else {
            result.insert(result.end(), first, last);
        }
    }
    if (fused == 0) return 0;
    input.terms = std::move(result);
    ir::normalize(input);
    return fused;
}

}  // namespace

std::size_t fuse_readouts(ir::Graph& graph) {
    const Uses uses(graph);
    std::vector<bool> fused(graph.operators.size());
    for (std::size_t id = 0; id < fused.size(); ++id) fused[id] = fuse_product(graph.operators[id], graph, uses);
    std::size_t readouts = std::ranges::count(fused, true);
    for (std::size_t id = 0; id < fused.size(); ++id) {
        if (fused[id]) continue;
        ir::for_each_input(graph.operators[id], [&](ir::Input& input) { readouts += fuse_sums(input, graph, uses); });
    }
    return readouts;
}

}  // namespace nefsim::passes
