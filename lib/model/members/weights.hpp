// The transform, solver and learning rules of a connection whose ends and function are known. All throw Error.
#pragma once
#include "model/fields.hpp"

namespace nefsim::model {

/// Whether pre is an ensemble that is not Direct.
bool is_decoded(const Connection& connection, const Description& description);

/// The size of what the weights read and write: neurons where they are decoders or full weights.
std::size_t weight_columns(const Connection& connection, const Description& description);
std::size_t weight_rows(const Connection& connection, const Description& description);

/// Null, finite numbers, a distribution or a transform.
types::Value read_transform(const Item& item, Scope& scope);

void apply_transform(const types::Value& transform, Connection& connection, const Fields& fields);
void apply_solver(Connection& connection, const Fields& fields);
void apply_rules(Connection& connection, const Fields& fields);

/// Checks a solver that is to find `size` decoders of `ensemble`, for a connection or a probe.
void check_decoding(const ObjectPtr& solver, const Ensemble& ensemble, const Values& own_points, std::size_t size,
                    bool into_ensemble, const Fields& fields);

}  // namespace nefsim::model
