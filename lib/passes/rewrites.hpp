// The passes that passes.cpp runs. Each is in the file of its name, or in that of the one before it.
#pragma once
#include "ir/graph.hpp"

namespace nefsim::passes {

/// Removes the operators that no root depends on, and clears the outputs that nothing reads. Roots are probes, stored
/// or not, stops, saved learned matrices, host calls, and expressions, which can fail; in a model without probes, all
/// neurons too. The other passes only redirect readers, and leave it to this one to remove what that makes dead.
/// Returns the number of operators removed.
std::size_t drop_unused(ir::Graph& graph);

/// A model without probes is run for its timing, so nothing in it may count as unused. This gives such a model
/// stand-in probes that keep all of it alive, until `remove_anchors`.
void add_anchors(ir::Graph& graph);
void remove_anchors(ir::Graph& graph);

/// Cuts large expressions into matrix products, circular convolutions and smaller expressions, which the whole device
/// can share. Returns the number of expressions cut.
std::size_t split_expressions(ir::Graph& graph);

/// Removes the terms that add nothing, so that a connection whose transform is 0 makes no loop.
/// Returns their number.
std::size_t drop_zeros(ir::Graph& graph);

/// Replaces equal filters that add into the same elements of one input by a single filter on the summed inputs:
/// h(a) + h(b) becomes h(a + b). A filter stays if it has another reader, or if merging would filter more values.
/// Returns by how many the filters have become fewer.
std::size_t merge_filters(ir::Graph& graph);

/// Lets the readers of a Sum gather its terms themselves, unless that would multiply the work. A delayed read stays
/// on the Sum where it would be delayed twice, or give another value in step 1.
/// Returns the number of Sums that some reader now bypasses.
std::size_t remove_passthroughs(ir::Graph& graph);

/// Turns sums and products of constants into constants, unless they are read with a delay, and adds the constant
/// inputs of neurons to their bias. Nothing is folded through a filter, which has to ramp up. What has no input at
/// all becomes an empty Sum, and neurons without a vector input lose their encoders.
/// Returns the number of operators changed.
std::size_t fold_constants(ir::Graph& graph);

/// Turns A h(x) into h(A x) where A narrows too much for filter_before_products to undo this.
/// Leaves a Sum for remove_passthroughs. Returns the number of products crossed.
std::size_t filter_after_products(ir::Graph& graph);

/// Lets the readers of equal filters, and of equal matrix products, on equal inputs all read the first of them.
/// Inputs must be normalized. Returns the number of operators that are no longer read.
std::size_t share_operators(ir::Graph& graph);

/// The same for decoders alone. Other matrices are best shared late, since a filter can only cross a matrix that has
/// no other reader.
std::size_t share_decoders(ir::Graph& graph);

/// Replaces B (A x) by (B A) x where that takes no more multiply-adds. Decoders take in a transform only if it is
/// their one reader and has fewer rows, or as many when it is too large to become terms.
/// Run after share_decoders. Returns the number of products composed.
std::size_t compose_matrices(ir::Graph& graph);

/// Moves decoders, and other weights with few rows on an activity, into the neurons' own kernel, so that the activity
/// need not pass through memory. Many terms that sum an activity into a few values count as such weights.
/// Run after share_decoders and compose_matrices. Returns the number of readouts made.
std::size_t fuse_readouts(ir::Graph& graph);

/// Where a product widens and is followed by a synapse and then a delay, swaps those two, so that the delay can cross
/// the product even if the synapse cannot. Run before filter_before_products. Returns the number of swaps.
std::size_t delay_before_synapses(ir::Graph& graph);

/// Turns h(A x) into A h(x) where x is narrower, or where x has to be gathered anyway and is not much wider: the
/// filter then does the gathering, which shortens the step's longest chain. The delay stays right behind the filter.
/// Filters stay behind decoders and sparse products, and behind products on spikes, which cost by the spike; only a
/// pure delay, which keeps spikes as they are, crosses those.
/// Leaves a Sum for remove_passthroughs. Returns the number of products crossed.
std::size_t filter_before_products(ir::Graph& graph);

/// Makes a matrix with few columns that feeds neurons, as inhibition does, a part of their encoders, so that no value
/// for each neuron passes through memory. Run after filter_before_products. Returns the number of terms moved.
std::size_t encode_currents(ir::Graph& graph);

/// Turns tiny matrices, and those with a few weights in each row among many zeros, into Sums with a term for each
/// weight. Run after fuse_readouts, which has a better use for decoders, and before remove_passthroughs, which hands
/// the terms to the readers. Returns the number of matrices expanded.
std::size_t expand_matrices(ir::Graph& graph);

/// Whether `expand_matrices` takes this matrix.
bool becomes_terms(const Array& matrix);

/// Makes one delivery of those that feed one input, so that their spikes are added up in one ring. It belongs to the
/// reader's member. Run after merge_filters, which brings them together. Returns the number of deliveries replaced.
std::size_t merge_deliveries(ir::Graph& graph);

/// Removes the signals that nothing writes. The others keep their order.
void compact_signals(ir::Graph& graph);

}  // namespace nefsim::passes
