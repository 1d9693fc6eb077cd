#include "lower/shared/matrix_tiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace nefsim::lower {

MatrixTiling along_rows(const Machine& machine, const ir::Weights& weights) {
    return {.rows = std::min(std::bit_floor(weights.rows()), 4U),
            .packs = machine.tuning.row_packs,
            .by_rows = true,
            .run = machine.width};
}

Form rows_form(const MatrixTiling& tiling, bool learns, bool copies) {
    return {.name = learns ? "learned matrices" : "matrices",
            .templates = {"kernels/operators/matrix_rows.cl"},
            .switches = {{"ROWS", tiling.rows}, {"PACKS", tiling.packs}, {"LEARNS", learns}, {"COPIES", copies}},
            .sums = tiling.rows};
}

double wanted_tasks(const Work& work, OperatorId id) {
    const Machine& machine = work.machine;
    const plan::RegionSchedule& region = work.region_of(id);
    const double share = work.prices[id].cost / region.divisible_cost;
    if (region.driver == plan::Driver::islands) return std::min(region.teams, 8U) * share * region.islands;
    // In a batch each group of operators has the whole device, for all runs.
    if (region.driver == plan::Driver::batched) return machine.teams() * machine.shares() / machine.batch;
    return machine.tuning.matrix_tasks_per_team * machine.teams() * share;
}

void cut_columns(OperatorId id, const ir::Weights& weights, double tasks, std::uint32_t width, MatrixTiling& tiling,
                 ir::Output& output, PartialSums& sums) {
    const std::uint32_t step = tiling.by_rows ? tiling.packs * width : 32;
    const double most_parts = std::clamp(weights.columns() / std::max(step, 64U), 1U, 32U);
    const double wanted = std::clamp(std::floor(tasks / divide_up(weights.rows(), tiling.rows)), 1.0, most_parts);
    tiling.columns = round_up(divide_up(weights.columns(), static_cast<std::uint32_t>(wanted)), step);
    if (weights.columns() <= tiling.columns) return;
    const ir::SignalId parts = sums.add_parts(divide_up(weights.columns(), tiling.columns), weights.rows());
    sums.define({output, parts}, id);
    output = parts;
}

std::vector<MatrixTile> make_tiles(const Emitter& out, OperatorId id, const ir::Weights& weights,
                                   const MatrixTiling& tiling, const ir::Input& input, ir::SignalId output) {
    std::vector<MatrixTile> tiles;
    for (std::uint32_t left = 0, part = 0; left < weights.columns(); left += tiling.columns, ++part) {
        for (std::uint32_t top = 0; top < weights.rows(); top += tiling.rows) {
            const std::uint32_t height = std::min(tiling.rows, weights.rows() - top);
            const std::uint32_t columns = std::min(tiling.columns, weights.columns() - left);
            const auto layout = [=](const plan::Transfer& transfer) {
                const auto move = transfer.of(*weights);
                // Whole cache lines of the source at a time. A run is a power of two.
                const std::size_t stride = weights.columns(), run = tiling.run, block = std::max<std::size_t>(run, 32);
                for (std::size_t first = 0; first < columns; first += block) {
                    for (std::size_t i = 0; i < height; ++i) {
                        for (std::size_t j = first; j < std::min<std::size_t>(first + block, columns); ++j)
                            move((j & -run) * tiling.rows + i * run + (j & (run - 1)), (top + i) * stride + left + j);
                    }
                }
            };
            const std::uint64_t size =
                std::uint64_t{tiling.rows} * round_up(columns, tiling.by_rows ? tiling.packs * out.machine.width : 4);
            const rows::MatrixRow row{.rows = height,
                                      .columns = columns,
                                      .input = out.ref(input) + left,
                                      .output = out.layout.ref(output, part * weights.rows() + top)};
            tiles.push_back(
                {top, left, size, layout, row, 60 + out.work.prices[id].cost * real(size) / real(weights.size())});
        }
    }
    return tiles;
}

}  // namespace nefsim::lower
