// Lays neurons out as kernels/operators/neuron_packs.cl reads them, and adds their tasks.
#pragma once
#include "lower/shared/neuron_tiles.hpp"

namespace nefsim::lower {

void emit_ensemble(Emitter& out, OperatorId id, const NeuronsTiling& tiling);

/// For up to a pack of ensembles that have one `bundle_digest`.
void emit_bundle(Emitter& out, OperatorIds ids, const NeuronsTiling& tiling);

}  // namespace nefsim::lower
