#include <algorithm>
#include <bit>
#include <map>

#include "lower/shared/matrix_tiles.hpp"

namespace nefsim::lower {
namespace {

struct Matrices : LoweringOf<ir::MatrixProduct> {
    using LoweringOf::LoweringOf;

    std::map<OperatorId, MatrixTiling> tilings;

    bool reads_spikes(OperatorId id) const {
        return graph.signals[op(id).input.terms[0].signal].type == ir::Type::spikes;
    }

    bool is_wide(OperatorId id) const {
        return 2ULL * op(id).weights.rows() < machine.width && op(id).weights.columns() > 2 * machine.width;
    }
    bool is_sharable(OperatorId id) const { return !reads_spikes(id) && !is_wide(id); }
    bool is_batched(OperatorId id) const { return work.region_of(id).driver == plan::Driver::batched; }

    /// The steps or runs that each weight serves: as many as the registers hold sums for.
    std::uint32_t at_once(OperatorId id, const MatrixTiling& tiling) const {
        if (!is_sharable(id) || !(work.is_staged(id) || is_batched(id))) return 1;
        const std::uint32_t sums =
            tuning.lanes > 1 ? tuning.product_sums * 4 / machine.real_bytes : tuning.product_sums;
        return std::clamp(sums / tiling.packs, 1U, tiling.run > 1 ? 16U : 8U);
    }

    void legalize(OperatorId id) override { make_contiguous(id, op(id).input); }

    Price price(OperatorId id) const override {
        const double weights = real(op(id).weights.size()) * (reads_spikes(id) ? spiking_share : 1);
        return {.cost = 60 + 3 * machine.packs(weights),
                .flops = 2 * weights,
                .array_bytes = machine.bytes(weights),
                .shared_bytes = is_sharable(id) ? machine.bytes(weights) : 0,
                .is_divisible = true};
    }

    MatrixTiling down_columns(OperatorId id) const {
        // Several packs share each input, and a spike's column is read in longer pieces.
        const bool is_reused = work.is_staged(id) || is_batched(id);
        const std::uint32_t most = reads_spikes(id) ? tuning.spike_packs
                                   : is_reused      ? tuning.stage_packs
                                                    : tuning.loop_packs;
        const std::uint32_t packs = std::bit_floor(std::clamp(op(id).weights.rows() / machine.width, 1U, most));
        const bool in_quads = !reads_spikes(id) && tuning.lanes > 1;
        return {.rows = packs * machine.width, .packs = packs, .run = in_quads ? 4U : 1U};
    }

    void tile(OperatorIds ids, PartialSums& sums) override {
        for (const OperatorId id : ids) {
            MatrixTiling& tiling = tilings[id] = is_wide(id) ? along_rows(machine, op(id).weights) : down_columns(id);
            // A stage gets more from time.
            const double tasks = work.is_staged(id) ? 1 : wanted_tasks(work, id) * at_once(id, tiling);
            cut_columns(id, op(id).weights, tasks, machine.width, tiling, op(id).output, sums);
        }
    }

    Form form(OperatorId id) const override {
        const MatrixTiling& tiling = tilings.at(id);
        if (tiling.by_rows) {
            Form form = rows_form(tiling, false, false);
            form.tile_steps = tuning.stateless_steps;
            return form;
        }
        if (reads_spikes(id))
            return {"matrices on spikes", {"kernels/operators/matrix_spikes.cl"}, {{"PACKS", tiling.packs}}, 1};
        const std::uint32_t count = at_once(id, tiling);
        if (tiling.run > 1 && tiling.packs * count == 1 && machine.has_ptx)
            return {"matrices", {"kernels/operators/matrix_quads.cl"}, {}, 1};
        const ir::Term& input = op(id).input.terms[0];
        const bool is_aligned = input.from % 4 == 0 && graph.size_of(input.signal) >= 4 * machine.width;
        return {"matrices",
                {"kernels/operators/matrix_columns.cl"},
                {{"PACKS", tiling.packs},
                 {"AT_ONCE", count},
                 {"ACROSS_RUNS", is_batched(id)},
                 {"QUADS", tiling.run > 1},
                 {"IS_ALIGNED", tiling.run > 1 && is_aligned}},
                is_batched(id) ? 1 : count};
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const auto& [weights, input, output] = op(id);
            const std::uint32_t scale = out.constants.add_reals(std::array{input.terms[0].weight});
            const MatrixTiling& tiling = tilings.at(id);
            for (MatrixTile& tile : make_tiles(out, id, weights, tiling, input, output)) {
                const Digest cut = Digest()
                                       .add_all(std::array{tile.first_row, tile.first_column, tile.row.columns,
                                                           tiling.rows, tiling.run})
                                       .add(tile.size);
                tile.row.weights =
                    out.add_fixed(tile.size, std::move(tile.layout), {work.contents.at(weights.values.get()), cut});
                tile.row.parameters = scale;
                out.add_task(tile.row, tile.cost);
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::MatrixProduct, Matrices)

}  // namespace nefsim::lower
