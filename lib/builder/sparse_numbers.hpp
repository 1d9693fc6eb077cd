// Which form the synapses of a Sparse transform take, and their drawing.
#pragma once
#include "builder/numbers.hpp"

namespace nefsim::builder {

bool is_sparse(const model::Connection& connection);
bool has_event_rule(const model::Connection& connection);

/// The host's memory for `draw_sparse`.
double bytes_to_draw(const model::Description& description, const model::Connection& connection);

/// Throws an Error that does not name the connection.
SparseNumbers draw_sparse(const model::Description& description, const model::Connection& connection, Memo* memo);

/// The synapses of a Sparse transform one by one, whatever form they have. Throws Error.
types::Synapses listed_synapses(const model::Description& description, const Numbers& numbers, std::size_t connection);

}  // namespace nefsim::builder
