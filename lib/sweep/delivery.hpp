#pragma once
#include "results/writer.hpp"
#include "run/engine.hpp"

namespace nefsim::sweep {

/// Stores the latest block of the `active` runs of a batch, and the end of those that ended in it.
void deliver(run::Engine& engine, std::span<const std::size_t> active, results::Writer& writer);

}  // namespace nefsim::sweep
