#include <algorithm>

#include "ir/visit.hpp"
#include "lower/shared/rules.hpp"

namespace nefsim::lower {
namespace {

struct WeightChanges : LoweringOf<ir::WeightChange> {
    using LoweringOf::LoweringOf;

    void legalize(OperatorId id) override {
        ir::for_each<ir::Input>(op(id), [&](ir::Input& input) { make_plain(id, input); });
    }
    Price price(OperatorId id) const override {
        const double weights = op(id).weights.size;
        return {60 + 8 * machine.packs(weights) + 20.0 * op(id).rows, 4 * weights};
    }
    Form form(OperatorId id) const override {
        return with_rules({"weight changes", {"kernels/operators/weight_change.cl"}, {}, tuning.stateless_steps},
                          {&op(id).rule, 1});
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const auto& [height, columns, rule, weights, output] = op(id);
            const std::uint32_t parameters = add_parameters(out, {&rule, 1});
            const std::uint32_t step = divide_up(4 * tuning.light_task_values, columns);
            for (std::uint32_t first = 0; first < height; first += step) {
                const rows::MatrixRow row{.rows = std::min(step, height - first),
                                          .columns = columns,
                                          .output = out.layout.ref(output, first * columns),
                                          .operands = add_operands(out, {&rule, 1}, first, 0),
                                          .parameters = parameters,
                                          .copy = out.ref(weights) + first * columns};
                out.add_task(row, 60 + row.rows * (20 + 8 * real(machine.whole_packs(columns))));
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::WeightChange, WeightChanges)

}  // namespace nefsim::lower
