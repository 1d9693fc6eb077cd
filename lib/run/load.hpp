#pragma once
#include "run/prepare.hpp"

namespace nefsim::run {

/// Starts the learned matrices from those of `request.load_from`. Any of the right shapes are taken, but they mean
/// little to other neurons than those that learned them, which is warned of.
void load_learned(builder::Built& built, const ModelRequest& request);

}  // namespace nefsim::run
