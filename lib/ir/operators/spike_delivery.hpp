#pragma once
#include "ir/checker.hpp"
#include "ir/wiring.hpp"

namespace nefsim::ir {

/// The synapses of one connection: a listing and its weights, or a recipe.
struct Projection {
    Input input;                            // spikes
    std::uint32_t first_row = 0, rows = 0;  // in the output
    double scale = 1;                       // of the weights
    std::uint32_t lead = 0;                 // steps that are taken off each delay, since the output is read late
    ListingPtr listing;
    Weights weights;
    RecipePtr recipe;
    bool is_procedural = false;  // the recipe's synapses are never stored
    BitRange spikes;
    NEFSIM_FIELDS(input, first_row, rows, scale, lead, listing, weights, recipe, is_procedural, spikes)

    std::uint32_t longest_delay() const {
        return (recipe ? static_cast<std::uint32_t>(recipe->delays.values.back()) : listing->longest_delay()) - lead;
    }

    void check(const Checker& check) const {
        check.require(recipe ? !listing && recipe->is_sound() && recipe->rows == rows &&
                                   recipe->counts.size() == input.size && recipe->delays.values[0] >= lead
                             : listing && listing->fits(rows, input.size) && weights &&
                                   weights.size() == listing->size() && listing->shortest_delay() >= lead,
                      "has synapses that do not fit it");
        check.spikes(input);
    }
};

/// output[k] = the sum over all synapses of weight * input[k - delay], for work in proportion to the spikes.
struct SpikeDelivery {
    static constexpr const char* kind = "SpikeDelivery";
    std::vector<Projection> projections;
    Output output;
    Output delivered;  // on a GPU, in place of the output: it has no values, and is read to wait for the sums
    Input waits_for;   // likewise, for whoever collects them
    NEFSIM_FIELDS(projections, output, delivered, waits_for)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(!projections.empty(), "has no synapses");
        for (const Projection& projection : projections) {
            projection.check(check);
            check.require(
                output == no_signal || std::uint64_t{projection.first_row} + projection.rows <= check.size_of(output),
                "has rows beyond its output");
        }
        check.output(output, check.size_of(output));
    }
};

}  // namespace nefsim::ir
