#pragma once
#include "plan/work.hpp"

namespace nefsim::plan {

/// Rough figures for one step of an operator.
struct Effort {
    double cost = 0;  // in the units of `Machine::group_rate`
    double flops = 0;
    double bytes = 0;        // read or written in each step
    double array_bytes = 0;  // of weights and state, which a stage may keep in registers or cache
};

Effort effort(const Work& work, ir::OperatorId id);

/// The number of decoded values.
std::uint32_t readout_rows(const ir::Neurons& neurons);

/// The cost of stepping one pack of neurons, and that of a tile apart from its packs.
double pack_cost(const NeuronsClass& kind);
double tile_cost(const NeuronsClass& kind);

NeuronsClass needs_of(const ir::Neurons& neurons);

}  // namespace nefsim::plan
