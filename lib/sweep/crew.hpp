// The devices of a sweep, which take batches as they become free.
#pragma once
#include "run/checkpointer.hpp"
#include "run/device_opener.hpp"
#include "sweep/batcher.hpp"
#include "sweep/sweep.hpp"

namespace nefsim::sweep {

/// Simulates the runs of `backlog`, until they are done or a signal comes. Fills in what `report` says of them.
void simulate_runs(const run::DeviceOpener& opener, const Job& job, const Models& models, const Cache& cache,
                   Backlog backlog, results::Writer& writer, run::Checkpointer& checkpointer, Report& report);

}  // namespace nefsim::sweep
