#pragma once
#include "builder/assembly.hpp"

namespace nefsim::builder {

/// Adds a connection's operators, and its terms to the input of its target. Call `start_learning` and `mark_probed`
/// first.
void add_connection(Assembly& assembly, std::size_t connection);

/// All that a node, an ensemble or neurons put out: for an ensemble that is not Direct, its activity.
ir::Input read_whole(Assembly& assembly, const model::End& source);

/// The slice of a node, of neurons or of a Direct ensemble.
ir::Input read_end(Assembly& assembly, const model::End& source);

}  // namespace nefsim::builder
