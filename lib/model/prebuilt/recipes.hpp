// One function for each type of prebuilt network. `settings` holds the ensemble defaults in force.
#pragma once
#include "model/prebuilt/network.hpp"
#include "types/value.hpp"

namespace nefsim::model::prebuilt {

void make_product(Maker net, const types::Object& options, const Ensemble& settings);
void make_circular_convolution(Maker net, const types::Object& options, const Ensemble& settings);

void make_basal_ganglia(Maker net, const types::Object& options, const Ensemble& settings);
void make_thalamus(Maker net, const types::Object& options, const Ensemble& settings);

void make_associative_memory(Maker net, const types::Object& options, const Ensemble& settings);
void make_input_gated_memory(Maker net, const types::Object& options, const Ensemble& settings);

void make_scalar(Maker net, const types::Object& options, const Ensemble& settings);
/// These three are for pointers of `size` values.
void make_state(Maker net, const types::Object& options, const Ensemble& settings, std::size_t size);
void make_bind(Maker net, const types::Object& options, const Ensemble& settings, std::size_t size);
void make_compare(Maker net, const types::Object& options, const Ensemble& settings, std::size_t size);
void make_cleanup(Maker net, const types::Object& options, const Ensemble& settings, const ArrayPtr& keys,
                  const Array& values);

/// Lowpass(0.005), Nengo's default.
const ObjectPtr& usual_synapse();

}  // namespace nefsim::model::prebuilt
