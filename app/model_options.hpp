// The options that `run`, `check` and `plan` share.
#pragma once
#include "app/command.hpp"
#include "run/job.hpp"
#include "support/cache.hpp"

namespace nefsim::app {

/// The shared options, followed by a command's `own`.
std::vector<Option> with_model_options(const std::vector<Option>& own);

Option device_option();
Option json_option();

/// Its warnings go to standard error.
run::ModelRequest model_request(const Arguments& arguments);

Option checkpoint_period_option();
Option keep_checkpoint_option();
run::CheckpointOptions requested_checkpoints(const Arguments& arguments);

Cache requested_cache(const Arguments& arguments);

}  // namespace nefsim::app
