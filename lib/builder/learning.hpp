#pragma once
#include "builder/assembly.hpp"

namespace nefsim::builder {

/// Whether a rule changes the connection's own weights, rather than only the post ensemble's encoders.
bool learns_weights(const model::Connection& connection);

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

const Shape& weights_shape(const Assembly& assembly, ir::OperatorId product);

}  // namespace nefsim::builder
