#include <map>

#include "lower/shared/matrix_tiles.hpp"

namespace nefsim::lower {
namespace {

constexpr double spiking_share = 0.1;  // of neurons, in one step

struct Matrices : LoweringOf<ir::MatrixProduct> {
    using LoweringOf::LoweringOf;

    std::map<OperatorId, MatrixTiling> tilings;

    bool reads_spikes(OperatorId id) const {
        return graph.signals[op(id).input.terms[0].signal].type == ir::Type::spikes;
    }

    void legalize(OperatorId id) override { make_contiguous(id, op(id).input); }

    Price price(OperatorId id) const override {
        const double weights = real(op(id).weights.size()) * (reads_spikes(id) ? spiking_share : 1);
        return {.cost = 60 + 3 * machine.packs(weights),
                .flops = 2 * weights,
                .array_bytes = machine.bytes(weights),
                .is_divisible = true};
    }

    MatrixTiling down_columns(OperatorId id) const {
        // Several packs share each input, and a spike's column is read in longer pieces.
        const std::uint32_t most = reads_spikes(id) ? 4 : work.is_staged(id) ? tuning.stage_packs : tuning.loop_packs;
        const std::uint32_t packs = op(id).weights.rows() >= most * machine.width ? most : 1;
        const bool in_quads = tuning.reads_quads && !work.is_staged(id) && !reads_spikes(id);
        return {.rows = packs * machine.width, .packs = packs, .run = in_quads ? 4U : 1U};
    }

    void tile(OperatorIds ids, PartialSums& sums) override {
        for (const OperatorId id : ids) {
            const ir::Weights& weights = op(id).weights;
            const bool is_wide = 2ULL * weights.rows() < machine.width && weights.columns() > 2 * machine.width;
            MatrixTiling& tiling = tilings[id] = is_wide ? along_rows(machine, weights) : down_columns(id);
            const double tasks = work.is_staged(id) ? 1 : wanted_tasks(work, id);  // a stage gets more from time
            cut_columns(id, weights, tasks, machine.width, tiling, op(id).output, sums);
        }
    }

    Form form(OperatorId id) const override {
        const MatrixTiling& tiling = tilings.at(id);
        if (tiling.by_rows) {
            Form form = rows_form(tiling, false, false);
            form.tile_steps = tuning.stateless_steps;
            return form;
        }
        if (tiling.run > 1) return {"matrices", {"kernels/operators/matrix_quads.cl"}, {}, 1};
        // In a stage each weight serves several steps, as many as the registers hold sums for.
        const bool has_few_registers = machine.bytes(machine.width) < 64;
        const std::uint32_t steps = !work.is_staged(id) || reads_spikes(id) ? 1 : has_few_registers ? 4 : 8;
        return {reads_spikes(id) ? "matrices on spikes" : "matrices",
                {"kernels/operators/matrix_columns.cl"},
                {{"PACKS", tiling.packs}, {"STEPS", steps}, {"SPIKES", reads_spikes(id)}},
                steps};
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const auto& [weights, input, output] = op(id);
            const std::uint32_t scale = out.constants.add_reals(std::array{input.terms[0].weight});
            for (MatrixTile& tile : make_tiles(out, id, weights, tilings.at(id), input, output)) {
                tile.row.weights = out.add_fixed(tile.size, std::move(tile.layout));
                tile.row.parameters = scale;
                out.add_task(tile.row, tile.cost);
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::MatrixProduct, Matrices)

}  // namespace nefsim::lower
