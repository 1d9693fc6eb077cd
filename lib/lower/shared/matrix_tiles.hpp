// How dense matrices, fixed or learned, are cut into tasks and laid out.
#pragma once
#include "lower/shared/kind.hpp"

namespace nefsim::lower {

struct MatrixTiling {
    std::uint32_t rows = 0, columns = 0;  // of a tile
    std::uint32_t packs = 1;              // handled at once
    bool by_rows = false;                 // packs run along the rows
    std::uint32_t run = 1;                // this many columns of one row lie together
};

/// For a wide matrix. The caller sets the columns.
MatrixTiling along_rows(const Machine& machine, const ir::Weights& weights);
/// Of kernels/operators/matrix_rows.cl.
Form rows_form(const MatrixTiling& tiling, bool learns, bool copies);

/// How many tasks a matrix should give, so that it and the others of its region keep the device busy.
double wanted_tasks(const Work& work, OperatorId id);

/// Sets the columns of a tile so that there are about `tasks`. If those are not all, `output` becomes partial sums.
void cut_columns(OperatorId id, const ir::Weights& weights, double tasks, std::uint32_t width, MatrixTiling& tiling,
                 ir::Output& output, PartialSums& sums);

struct MatrixTile {
    std::uint32_t first_row = 0, first_column = 0;
    std::uint64_t size = 0;  // with padding
    plan::WeightBuffers::Layout layout;
    rows::MatrixRow row;  // with its sizes, input and output
    double cost = 0;
};

/// Tiles of the same columns follow one another, so that neighbours read the same part of the input.
std::vector<MatrixTile> make_tiles(const Emitter& out, OperatorId id, const ir::Weights& weights,
                                   const MatrixTiling& tiling, const ir::Input& input, ir::SignalId output);

}  // namespace nefsim::lower
