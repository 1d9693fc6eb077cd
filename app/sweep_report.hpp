// What `sweep` and `merge` print.
#pragma once
#include "app/command.hpp"
#include "app/json.hpp"
#include "results/runs.hpp"

namespace nefsim::app {

/// "out.h5: 98 of 100 runs complete, 2 failed".
std::string describe_sweep(const std::string& output, const results::Tally& tally);

std::vector<Json::Field> sweep_fields(const std::string& output, const results::Tally& tally);

/// Says so on standard error if some run failed.
int sweep_exit_code(const results::Tally& tally);

Option summary_option();

}  // namespace nefsim::app
