#include <algorithm>
#include <cmath>

#include "ir/visit.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

double slots_of(const ir::SpikeDelivery& delivery) {
    std::uint32_t longest = 0;
    for (const ir::Projection& projection : delivery.projections)
        longest = std::max(longest, projection.longest_delay());
    return longest + 1.0;
}

/// The terms that are all there is to read of a delivery.
std::vector<ir::Term> whole_deliveries(const ir::Graph& graph, const Uses& uses, const ir::Input& input, bool delayed) {
    std::vector<ir::Term> found;
    for (const ir::Term& term : input.terms) {
        if (term.delayed != delayed || term.count != graph.size_of(term.signal) ||
            !uses.written_by<ir::SpikeDelivery>(term.signal) || !uses.has_one_reader(term.signal)) {
            continue;
        }
        if (std::ranges::count(input.terms, term.signal, &ir::Term::signal) == 1) found.push_back(term);
    }
    return found;
}

/// A GPU adds up a whole ring in one unit, in which far smaller weights would be lost.
bool have_like_weights(const Uses& uses, const std::vector<ir::Term>& terms) {
    double least = INFINITY, most = 0;
    for (const ir::Term& term : terms) {
        for (const ir::Projection& projection : uses.written_by<ir::SpikeDelivery>(term.signal)->projections) {
            double largest = 0;
            for (const double weight :
                 projection.recipe ? projection.recipe->weights.values : projection.weights->values)
                largest = std::max(largest, std::abs(weight * projection.scale * term.weight));
            if (largest > 0) least = std::min(least, largest);
            most = std::max(most, largest);
        }
    }
    return most <= 1024 * least;
}

/// One ring for all must not be much larger than their own together.
bool is_worth_merging(const Uses& uses, std::uint32_t size, const std::vector<ir::Term>& terms) {
    double own = 0, most_slots = 0;
    for (const ir::Term& term : terms) {
        const double slots = slots_of(*uses.written_by<ir::SpikeDelivery>(term.signal));
        own += slots * term.count;
        most_slots = std::max(most_slots, slots);
    }
    return !terms.empty() && (terms.size() > 1 || terms[0].count < size) &&
           most_slots * size <= std::min(6 * own, 0x1p30) && have_like_weights(uses, terms);
}

}  // namespace

std::size_t merge_deliveries(ir::Graph& graph) {
    if (std::ranges::none_of(graph.operators, [](const ir::Operator& op) { return op.as<ir::SpikeDelivery>(); }))
        return 0;
    const Uses uses(graph);
    std::vector<ir::Operator> added;
    std::size_t merged = 0;
    const auto merge = [&](ir::Input& input, ir::MemberId reader, bool delayed, const std::vector<ir::Term>& terms) {
        ir::SpikeDelivery all{.output = graph.add_signal(input.size)};
        for (const ir::Term& term : terms) {
            for (ir::Projection projection : uses.written_by<ir::SpikeDelivery>(term.signal)->projections) {
                projection.first_row += term.to;
                projection.scale *= term.weight;
                all.projections.push_back(std::move(projection));
            }
            std::erase(input.terms, term);
        }
        input.terms.push_back(graph.whole(all.output, delayed).terms[0]);
        added.push_back({std::move(all), terms.size() == 1 ? uses.writer(terms[0].signal).member : reader});
        merged += terms.size();
    };
    for (ir::Operator& op : graph.operators) {
        ir::for_each_input(op, [&](ir::Input& input) {
            // Both are found first, since `uses` does not know the signal that a merge adds.
            const auto now = whole_deliveries(graph, uses, input, false),
                       late = whole_deliveries(graph, uses, input, true);
            if (is_worth_merging(uses, input.size, now)) merge(input, op.member, false, now);
            if (is_worth_merging(uses, input.size, late)) merge(input, op.member, true, late);
        });
    }
    append(graph, std::move(added));
    return merged;
}

}  // namespace nefsim::passes
