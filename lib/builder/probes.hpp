#pragma once
#include "builder/assembly.hpp"

namespace nefsim::builder {

/// Tells the connections what will be probed, since that decides how they are built.
void mark_probed(Assembly& assembly);

/// Adds the probes and `stop`, once the connections and rules are there.
void add_probes(Assembly& assembly);

}  // namespace nefsim::builder
