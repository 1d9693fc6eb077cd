#pragma once
#include "plan/work.hpp"

namespace nefsim::plan {

/// Decides how ensembles and matrices are cut into tasks, and makes their readers add up the tasks' partial sums.
/// It may add operators, so the schedule has to be made again.
void cut_into_tiles(Work& work);

/// Gives ensembles their classes and tile sizes. Ensembles of one class share their code.
void tile_neurons(Work& work);

/// Equal for ensembles whose neurons run the same code.
Digest model_digest(const ir::Neurons& neurons);

/// The number of packs that one pack of these neurons takes in registers.
std::uint32_t packs_held(const ir::Neurons& neurons, const NeuronsClass& kind);

}  // namespace nefsim::plan
