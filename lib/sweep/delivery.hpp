#pragma once
#include "results/writer.hpp"
#include "run/batch_simulator.hpp"

namespace nefsim::sweep {

/// Stores the latest block of the `active` runs of a batch, and the end of those that ended in it.
void deliver(const run::Batch& batch, run::BatchSimulator& simulator, std::span<const std::size_t> active,
             results::Writer& writer);

}  // namespace nefsim::sweep
