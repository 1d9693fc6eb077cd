#pragma once
#include <algorithm>

#include "expr/program.hpp"
#include "ir/checker.hpp"
#include "ir/sampling.hpp"
#include "ir/wiring.hpp"

namespace nefsim::ir {

/// Synapses with state, which run `on_pre` for each spike that arrives and then `on_post` for each of their row's.
/// Both are (parameters..., w, state..., t, elapsed, error) -> (what is sent, w, state...).
///
/// `post` is always read delayed, and so is `input` if no delay is 0. That says only what the output has to wait for:
/// both take effect in the step of their spikes.
struct EventSynapses {
    static constexpr const char* kind = "EventSynapses";
    std::uint32_t rows = 0;
    ListingPtr listing;
    Weights weights;  // a matrix if the result is to have one, and the listing is then by rows
    std::vector<Weights> parameters, state;
    Weights last_events;  // steps
    std::vector<std::string> state_names;
    expr::ProgramPtr on_pre, on_post;  // the second may be null
    bool only_sends = false;           // a spike that arrives is no event
    Input input, post;
    Input error;  // none, one for all, or one for each row
    std::string saved_as;
    Output output;
    Output entries;                 // the weights at the start of the step
    std::vector<Sampling> sampled;  // `entries` is valid only in the steps that one of these keeps
    Output sent;                    // added by its lowering, to be waited for
    std::vector<Input> waits_for;   // likewise
    NEFSIM_FIELDS(rows, listing, weights, parameters, state, last_events, state_names, on_pre, on_post, only_sends,
                  input, post, error, saved_as, output, entries, sampled, sent, waits_for)

    static bool has_effects() { return true; }
    void check(const Checker& check) const {
        check.require(listing && listing->fits(rows, input.size), "has synapses that do not fit it");
        const auto is_whole = [&](const Weights& values) { return values && values.size() == listing->size(); };
        check.require(is_whole(weights) && is_whole(last_events) && std::ranges::all_of(parameters, is_whole) &&
                          std::ranges::all_of(state, is_whole) && state_names.size() == state.size(),
                      "lacks a value for each synapse");
        const auto fits = [&](const expr::Program& program) {
            return program.is_elementwise() && !program.uses_time() &&
                   program.variables().size() == parameters.size() + state.size() + 4 &&
                   program.result_shapes().size() == state.size() + 2;
        };
        check.require(on_pre && fits(*on_pre) && (!on_post || (fits(*on_post) && post.size == rows)),
                      "does not match its programs");
        check.require(error.size <= 1 || error.size == rows, "has an error of the wrong size");
        check.spikes(input);
        check.spikes(post);
        check.output(output, rows);
        check.output(entries, listing->size());
    }
};

}  // namespace nefsim::ir
