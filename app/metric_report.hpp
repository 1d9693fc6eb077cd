// Metrics as `run` and `show` print them.
#pragma once
#include "app/json.hpp"
#include "results/metric.hpp"

namespace nefsim::app {

/// Nothing if there are none.
void print_metrics(const std::vector<results::Metric>& metrics);

Json to_json(const std::vector<results::Metric>& metrics);

}  // namespace nefsim::app
