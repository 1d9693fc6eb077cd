// What `nefsim run` prints at its end.
#pragma once
#include "app/json.hpp"
#include "run/job.hpp"

namespace nefsim::app {

void print_summary(const run::Report& report);

void print_profile(const run::Report& report, const run::Phases& phases);

/// `phases` is null unless the run was profiled.
Json to_json(const run::Report& report, const run::Phases* phases);

}  // namespace nefsim::app
