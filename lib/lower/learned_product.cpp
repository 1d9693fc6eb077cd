#include <map>

#include "ir/visit.hpp"
#include "lower/shared/matrix_tiles.hpp"
#include "lower/shared/rules.hpp"

namespace nefsim::lower {
namespace {

struct LearnedMatrices : LoweringOf<ir::LearnedProduct> {
    using LoweringOf::LoweringOf;

    std::map<OperatorId, MatrixTiling> tilings;

    void legalize(OperatorId id) override {
        // The kernels write the product even if nothing reads it.
        if (op(id).output == ir::no_signal) op(id).output = graph.add_signal(op(id).weights.rows());
        ir::for_each<ir::Input>(op(id), [&](ir::Input& input) { make_plain(id, input); });
    }

    Price price(OperatorId id) const override {
        const double weights = real(op(id).weights.size());
        const double flops = 2 + 4 * real(op(id).rules.size());
        return {.cost = 100 + (4 + flops) * machine.packs(weights),
                .flops = flops * weights,
                .array_bytes = machine.bytes(2 * weights),
                .serial_share = 1,
                .is_divisible = true};
    }

    void tile(OperatorIds ids, PartialSums& sums) override {
        for (const OperatorId id : ids) {
            const ir::Weights& weights = op(id).weights;
            const bool is_narrow = 2ULL * weights.columns() < machine.width && weights.columns() < weights.rows();
            if (is_narrow && op(id).present_weights == ir::no_signal) {
                tilings[id] = {.rows = machine.width, .columns = weights.columns()};
            } else {
                tilings[id] = along_rows(machine, weights);
                cut_columns(id, weights, wanted_tasks(work, id), machine.width, tilings[id], op(id).output, sums);
            }
        }
    }

    Form form(OperatorId id) const override {
        const MatrixTiling& tiling = tilings.at(id);
        return with_rules(tiling.by_rows ? rows_form(tiling, true, op(id).present_weights != ir::no_signal)
                                         : Form{"learned matrices", {"kernels/operators/learned_columns.cl"}},
                          op(id).rules);
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const auto& [weights, rules, input, saved_as, output, present_weights] = op(id);
            plan::LearnedMatrix matrix{weights, saved_as, graph.operators[id].member};
            const std::uint32_t parameters = add_parameters(out, rules);
            for (MatrixTile& tile : make_tiles(out, id, weights, tilings.at(id), input, output)) {
                rows::MatrixRow& row = tile.row;
                row.weights = out.add_learned(tile.size, std::move(tile.layout));
                row.audit = out.state.reserve(2ULL * machine.width, machine.width);
                row.operands = add_operands(out, rules, tile.first_row, tile.first_column);
                row.parameters = parameters;
                row.copy_stride = weights.columns();
                row.copy = out.layout.ref(present_weights, tile.first_row * row.copy_stride + tile.first_column);
                out.add_task(row, tile.cost);
                matrix.audits.push_back(row.audit);
            }
            out.details.learned.push_back(std::move(matrix));
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::LearnedProduct, LearnedMatrices)

}  // namespace nefsim::lower
