// The input that a SpikeDelivery has due, in the state and in a snapshot.
#pragma once
#include "lower/shared/spiking.hpp"

namespace nefsim::lower {

struct Rings {
    std::vector<std::uint32_t> bounds;  // of the owners' rows
    std::vector<rows::Ring> rings;      // one for each owner
    std::uint32_t longest_delay = 0;
    double unit = 0;  // of a GPU's sums
    /// The output, if neurons take it from the ring in the next step, so that no signal holds it.
    ir::SignalId late_output = ir::no_signal;
};

/// The unit at which no sum overflows, while no value is more than `most_spikes` spikes.
double unit_of_sums(const Work& work, const ir::SpikeDelivery& delivery);
inline constexpr double most_spikes = 32768;

/// Makes room for the rings of `wanted`, and tells snapshots of them.
Rings add_rings(Emitter& out, OperatorId id, Rings wanted);

}  // namespace nefsim::lower
