#pragma once
#include "ir/graph.hpp"

namespace nefsim::ir {

/// The size of a spike if the input holds nothing but spikes of one size, or else 0.
double spike_unit(const Graph& graph, const Input& input);

/// Gives `output`, which has the values of `input`, the type of spikes if those are spikes.
void inherit_spikes(Graph& graph, const Input& input, SignalId output);

/// Does so for every sum and pure delay. Passes rewrite those freely, so call it after them.
void mark_spikes(Graph& graph);

}  // namespace nefsim::ir
