#pragma once
#include <algorithm>

#include "ir/checker.hpp"
#include "ir/device_function.hpp"

namespace nefsim::ir {

/// Rows of weights on the activities that are applied inside the neurons' own kernel.
struct Readout {
    Weights weights;  // rows x n
    Output output;
    NEFSIM_FIELDS(weights, output)
};

/// J = bias + encoders * vector + gain * gained + current. The first stage turns J into its output, each later stage
/// takes the output of the one before, and the last gives the activity, which may be spikes.
struct Neurons {
    static constexpr const char* kind = "Neurons";
    std::uint32_t count = 0;
    std::vector<DeviceFunction> stages;
    ArrayPtr bias, gain;
    Weights encoders;  // count x vector.size, scaled; null if vector.size is 0
    Input vector, gained, current;
    std::vector<Input> further;  // those of all stages, in order

    Output activity, total_current;
    std::vector<Output> states;  // after the step; one for each state of all stages, in order
    std::vector<Readout> readouts;
    Output decoded;  // once it is cut into tiles: all readouts together, in place of their own outputs
    // Added by the lowering of others.
    Output spike_bits;          // what a SpikeBits of the activity would give
    std::vector<Input> inlets;  // for `gained`, `current` and each of `further`: a SpikeDelivery's `delivered`, or none
    NEFSIM_FIELDS(count, stages, bias, gain, encoders, vector, gained, current, further, activity, total_current,
                  states, readouts, decoded, spike_bits, inlets)

    std::uint32_t readout_rows() const {
        std::uint32_t rows = 0;
        for (const Readout& readout : readouts) rows += readout.weights.rows();
        return rows;
    }
    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        check.require(bias && bias->size() == count, "lacks a bias for each neuron");
        check.require(gained.terms.empty() || (gain && gain->size() == count), "lacks a gain for each neuron");
        check.require(
            vector.size == 0 || (encoders.is_matrix() && encoders.rows() == count && encoders.columns() == vector.size),
            "has encoders of the wrong shape");
        const auto fits = [&](const Input& input) { return input.size == count || input.size == 0; };
        check.require(fits(gained) && fits(current) && std::ranges::all_of(further, fits),
                      "has an input without a value for each neuron");
        check_stages(check);
        check.output(activity, count, Type::spikes);
        check.output(total_current, count);
        for (const Output state : states) check.output(state, count);
        for (const Readout& readout : readouts) check.product(readout.weights, count, readout.output);
        check.output_in_parts(decoded, readout_rows());
    }

    void check_stages(const Checker& check) const {
        std::size_t state_count = 0, further_count = 0;
        const auto fits = [&](const NamedValues& field) {
            return field.values && (field.values->size() == 1 || field.values->size() == count);
        };
        for (const DeviceFunction& stage : stages) {
            state_count += stage.state.size();
            further_count += stage.further_inputs;
            check.require(std::ranges::all_of(stage.parameters, fits) && std::ranges::all_of(stage.state, fits),
                          "has a field with neither one value nor one for each neuron");
        }
        check.require(!stages.empty() && states.size() == state_count && further.size() == further_count,
                      "has states or further inputs that do not match its stages");
    }
};

}  // namespace nefsim::ir
