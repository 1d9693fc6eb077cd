// What each kind of member adds to an assembly. build.cpp has the order.
#pragma once
#include "builder/assembly.hpp"

namespace nefsim::builder {

// ---- nodes.cpp

/// Gives every node its output signals. Nodes without an input get their operators too.
void start_nodes(Assembly& assembly, const NodeCuts& cuts);

ir::Input read_node(const Assembly& assembly, std::size_t node, const model::Slice& slice);

/// Adds the other operators, once the inputs are complete.
void finish_nodes(Assembly& assembly);

// ---- ensembles.cpp

/// Sizes the inputs of every ensemble.
void start_ensembles(Assembly& assembly);

// An ensemble computes only those of these signals that are asked for.

/// The activity, or the value of a Direct ensemble.
ir::SignalId ensemble_output(Assembly& assembly, std::size_t ensemble);
/// The summed vector input, x.
ir::SignalId ensemble_input(Assembly& assembly, std::size_t ensemble);
/// "output", "input" or the name of a state.
ir::SignalId neuron_attribute(Assembly& assembly, std::size_t ensemble, const std::string& attribute);

/// Adds the ensembles' operators, once their inputs are complete and their outputs asked for.
void finish_ensembles(Assembly& assembly);

// ---- connections.cpp

/// Adds a connection's operators, and its terms to the input of its target. Call `start_learning` and `mark_probed`
/// first.
void add_connection(Assembly& assembly, std::size_t connection);

/// All that a node, an ensemble or neurons put out: for an ensemble that is not Direct, its activity.
ir::Input read_whole(Assembly& assembly, const model::End& source);

/// The slice of a node, of neurons or of a Direct ensemble.
ir::Input read_end(Assembly& assembly, const model::End& source);

// ---- synapses.cpp

/// Whether `add_synapses` is to make its weights. Those then see to its delay too.
bool has_own_synapses(const Assembly& assembly, std::size_t connection);
/// Returns the weighted value. Rules are added later.
ir::Input add_synapses(Assembly& assembly, std::size_t connection, ir::Input activity);

/// Null unless the operator is one of those that `add_synapses` makes to learn.
ir::ListingPtr listing_of(const ir::Operator& op);
/// The weights of such an operator at the start of those steps that `sampling` keeps.
ir::Input present_entries(Assembly& assembly, ir::OperatorId synapses, const ir::Sampling& sampling);
/// The same as a matrix, with repeats added up.
ir::Input as_dense(const Assembly& assembly, std::size_t connection, const ir::Input& entries);

// ---- learning.cpp

/// Sizes the rules' inputs, and makes the encoders that learn.
void start_learning(Assembly& assembly);

/// The connection's weights as a LearnedProduct on `activity`, still without rules. Returns its output.
ir::Input add_learned_weights(Assembly& assembly, std::size_t connection, ir::Input activity);

/// Adds the rules and their traces, once all connections are there.
void add_rules(Assembly& assembly);

/// The weights that a LearnedProduct uses in this step, by rows.
ir::Input present_weights(Assembly& assembly, ir::OperatorId product);

/// What `rule` will add to the weights of a LearnedProduct at the start of the next step.
ir::Input weight_change(Assembly& assembly, ir::OperatorId product, const ir::Rule& rule, ir::MemberId member);

Shape weights_shape(const Assembly& assembly, ir::OperatorId product);

// ---- probes.cpp

/// Tells the connections what will be probed, since that decides how they are built.
void mark_probed(Assembly& assembly);

/// Adds the probes and `stop`, once the connections and rules are there.
void add_probes(Assembly& assembly);

}  // namespace nefsim::builder
