// How ensembles are sorted into classes that share their code, and cut into tasks.
#pragma once
#include <map>

#include "lower/shared/kind.hpp"

namespace nefsim::lower {

/// What the code of a class of ensembles provides for. Each member may need less.
struct NeuronsClass {
    std::uint32_t dimensions = 0, outputs = 0;
    bool gained = false, current = false, taps_activity = false, taps_insides = false;
    auto operator<=>(const NeuronsClass&) const = default;

    /// The cost of stepping one pack of neurons, and that of a tile apart from its packs.
    double pack_cost() const {
        return 28 + dimensions + outputs + 8 * (gained + current + taps_insides) + 3 * taps_activity;
    }
    double tile_cost() const { return 70 + 4 * (dimensions + outputs); }
};

struct NeuronsTiling {
    std::uint32_t neurons = 0;  // of a tile
    std::uint32_t packs = 1;    // handled at once
    bool streams = false;       // the tile does not fit in registers
    NeuronsClass kind;
    bool is_bundled = false;  // a pack holds one neuron of each of several ensembles
};

NeuronsClass needs_of(const ir::Neurons& neurons);

inline bool is_among_synapses(const ir::Neurons& neurons) {
    return neurons.spike_bits != ir::no_signal || !neurons.inlets.empty();
}

/// The number of packs that one pack of these neurons takes in registers.
std::uint32_t packs_held(const ir::Neurons& neurons, const NeuronsClass& kind);

/// The parameters that all neurons have alike, and then the constants of their equations.
std::vector<double> shared_parameters(const ir::Neurons& neurons);

/// Equal for ensembles of one class that can be in one bundle.
Digest bundle_digest(const ir::Neurons& neurons);

std::map<OperatorId, NeuronsTiling> tile_neurons(const Work& work, OperatorIds ids);

}  // namespace nefsim::lower
