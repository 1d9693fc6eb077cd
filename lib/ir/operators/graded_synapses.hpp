#pragma once
#include "ir/operators/learned_product.hpp"
#include "ir/wiring.hpp"

namespace nefsim::ir {

/// Synapses that all act in every step, since their input is graded or their rules are. They learn as a
/// `LearnedProduct` does. Then each adds weight * input to the output of `delay - lead` steps later.
struct GradedSynapses {
    static constexpr const char* kind = "GradedSynapses";
    std::uint32_t rows = 0, lead = 0;
    ListingPtr listing;
    Weights weights;
    std::vector<Rule> rules;
    Input input;
    std::string saved_as;  // the path of the final synapses in the result, or empty
    Output output;
    Output entries;  // the weights that this step used
    NEFSIM_FIELDS(rows, lead, listing, weights, rules, input, saved_as, output, entries)

    bool has_effects() const { return !saved_as.empty(); }
    void check(const Checker& check) const {
        check.require(listing && listing->fits(rows, input.size) && weights && weights.size() == listing->size() &&
                          listing->shortest_delay() >= lead,
                      "has synapses that do not fit it");
        check.output(output, rows);
        check.output(entries, weights.size());
        for (const Rule& rule : rules) rule.check(check, rows, input.size);
    }
};

}  // namespace nefsim::ir
