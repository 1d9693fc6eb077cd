// Where a plan keeps what lasts from step to step. Whatever takes room in the state buffer records it here, or
// checkpoints would lose it. The planner only adds operators and signals, so their numbers are those of the graph.
#pragma once
#include "ir/graph.hpp"

namespace nefsim::plan {

/// The state of some elements of one operator. Each pack has its `variables` one after another.
struct PackedState {
    ir::OperatorId op = 0;
    std::uint32_t first = 0, count = 0;  // elements of the operator
    std::uint32_t offset = 0;            // of the task's first pack
    std::uint32_t variables = 0;
    std::uint32_t skip = 0;  // the task's values that belong to other operators and come before these
    bool is_ring = false;    // step k overwrites variable k modulo their number
};

/// `result` is no longer written: its readers add up `count` ranges of `parts`, `stride` apart from `first` on.
struct PartialSum {
    ir::SignalId result = 0, parts = 0;
    std::uint32_t first = 0, stride = 0, count = 1;
};

}  // namespace nefsim::plan
