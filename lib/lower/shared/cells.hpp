// Sums and filters, which kernels/operators/cells.cl runs. Those whose outputs lie side by side share tasks.
#pragma once
#include "lower/shared/kind.hpp"

namespace nefsim::lower {

/// One operator.
struct Cells {
    OperatorId id;
    const ir::Input* input;
    ir::SignalId output;
    std::optional<double> rate;  // a number that each value may have for itself

    // Only neighbours for which these are equal can share a task.
    std::vector<double> constants;
    std::uint32_t states = 0;  // of each value
    bool is_ring = false;
};

/// `filter` is a file of kernels/filters. In a stage, it takes the inputs of up to `most_steps` steps at once.
Form cells_form(const Work& work, OperatorId id, const ir::Input& input, const char* name, const char* filter,
                std::uint32_t most_steps, bool has_state);

void emit_cells(Emitter& out, std::vector<Cells> cells);

}  // namespace nefsim::lower
