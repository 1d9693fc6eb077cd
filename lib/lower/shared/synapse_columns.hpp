// Lays the synapses of a projection out by columns, as kernels/synapses/columns.cl reads them.
#pragma once
#include "lower/shared/rings.hpp"

namespace nefsim::lower {

/// Those that a device must keep.
double stored_bytes(const ir::Projection& projection, const Machine& machine);

/// For each owner of the rings, rows that cover the columns. They begin at the first, or at a multiple of 1,024 bits.
/// `drawing` gets the tasks that must store synapses before the first step.
std::vector<std::vector<rows::ColumnsRow>> add_columns(Emitter& out, const ir::Projection& projection,
                                                       const Rings& rings, std::vector<rows::ColumnsRow>& drawing);

/// The part of `row` that has these bits.
rows::ColumnsRow narrowed(rows::ColumnsRow row, std::uint32_t first, std::uint32_t end);

}  // namespace nefsim::lower
