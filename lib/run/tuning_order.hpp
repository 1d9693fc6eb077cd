#pragma once
#include "builder/build.hpp"

namespace nefsim::run {

/// For each stored probe of the activity of an ensemble of one dimension: its values' indices, sorted by the neurons'
/// encoders and then by their intercepts. `memo` may be null.
void save_tuning_orders(const model::Description& description, Memo* memo, builder::Built& built);

}  // namespace nefsim::run
