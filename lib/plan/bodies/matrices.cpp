// Dense matrices, fixed and learned.
#include <algorithm>

#include "plan/bodies/bodies.hpp"
#include "plan/cost.hpp"

namespace nefsim::plan {
namespace {

void add_rules(Form& form, const std::vector<ir::Rule>& rules) {
    std::uint64_t count = 0;
    std::uint64_t by_row = 0;
    std::uint64_t by_column = 0;
    for (const ir::Rule& rule : rules) {
        for (const ir::Operand& operand : rule.operands) {
            if (count == 63)
                throw Error(Exit::bad_input, "the learning rules of one connection read more than 63 values");
            if (operand.side == ir::Side::row) by_row |= 1ULL << count;
            if (operand.side == ir::Side::column) by_column |= 1ULL << count;
            ++count;
        }
    }
    form.templates.insert(form.templates.begin(), "operators/rule_operands.cl");
    form.switches.insert(form.switches.end(),
                         {{"OPERANDS", count}, {"ROW_OPERANDS", by_row}, {"COLUMN_OPERANDS", by_column}});
    form.rules = rules;
}

/// Each rule's parameters and then the constants of its equations.
std::uint32_t add_parameters(Emitter& out, const std::vector<ir::Rule>& rules) {
    std::vector<double> values;
    for (const ir::Rule& rule : rules) {
        for (const types::NamedValues& parameter : rule.change.parameters)
            values.push_back(parameter.values->values[0]);
        for (const double constant : equation_constants(rule.change)) values.push_back(constant);
    }
    return out.constants.add_reals(values);
}

std::uint32_t add_operands(Emitter& out, const std::vector<ir::Rule>& rules, std::uint32_t row, std::uint32_t column) {
    std::vector<std::uint32_t> refs;
    for (const ir::Rule& rule : rules) {
        for (const ir::Operand& operand : rule.operands) {
            const std::uint32_t first = operand.side == ir::Side::row      ? row
                                        : operand.side == ir::Side::column ? column
                                                                           : 0;
            refs.push_back(out.ref(operand.input) + first);
        }
    }
    return out.tables.add(refs);
}

/// Tiles of the same columns follow one another, so that neighbours read the same part of the input.
std::vector<MatrixTile> add_tiles(Emitter& out, ArenaBuilder& arena, const Array& weights, const Tiling& tiling,
                                  double scale) {
    const auto rows = static_cast<std::uint32_t>(weights.rows());
    const auto columns = static_cast<std::uint32_t>(weights.columns());
    std::vector<MatrixTile> tiles;
    for (std::uint32_t column = 0; column < columns; column += tiling.columns) {
        for (std::uint32_t row = 0; row < rows; row += tiling.rows) {
            MatrixTile tile{row, std::min(tiling.rows, rows - row), column, std::min(tiling.columns, columns - column)};
            tile.stored_rows = tiling.rows;
            tile.stored_columns = round_up(tile.columns, tiling.by_rows ? tiling.packs * out.machine.width : 4);
            tile.run = tiling.by_rows ? out.machine.width : tiling.in_quads ? 4 : 1;
            tile.offset = out.reserve_reals(arena, tile.size(), [tile, scale, &weights](Reals reals) {
                for (std::uint32_t j = 0; j < tile.columns; ++j) {
                    const std::size_t top = tile.place(0, j);
                    for (std::size_t i = 0; i < tile.rows; ++i) {
                        reals.set(top + i * tile.run, scale * weights(tile.first_row + i, tile.first_column + j));
                    }
                }
            });
            tiles.push_back(tile);
        }
    }
    return tiles;
}

rows::MatrixRow row_of(const Emitter& out, ir::OperatorId id, const MatrixTile& tile, const Array& weights) {
    const ir::Operator& op = out.work.graph.operators[id];
    const std::uint32_t part = tile.first_column / out.work.notes[id].tiling.columns;
    return {.rows = tile.rows,
            .columns = tile.columns,
            .weights = tile.offset,
            .input = out.ref(*ir::inputs(op)[0]) + tile.first_column,
            .output =
                out.layout.ref(ir::outputs(op)[0], part * static_cast<std::uint32_t>(weights.rows()) + tile.first_row)};
}

void emit_weight_change(Emitter& out, const ir::WeightChange& change) {
    const std::vector<ir::Rule> rules{change.rule};
    const std::uint32_t parameters = add_parameters(out, rules);
    const std::uint32_t step = divide_up(4 * light_task_values(out.machine), change.columns);
    for (std::uint32_t first = 0; first < change.rows; first += step) {
        const rows::MatrixRow row{.rows = std::min(step, change.rows - first),
                                  .columns = change.columns,
                                  .output = out.layout.ref(change.output, first * change.columns),
                                  .operands = add_operands(out, rules, first, 0),
                                  .parameters = parameters,
                                  .copy = out.ref(change.weights) + first * change.columns};
        out.add_task(row, 60 + row.rows * (20 + 8 * static_cast<double>(out.machine.packs(change.columns))));
    }
}

Form fixed_form(const Work& work, ir::OperatorId id) {
    const Machine& machine = work.machine;
    const Tiling& tiling = work.notes[id].tiling;
    if (tiling.in_quads) return {"matrices", {}, {"operators/matrix_quads.cl"}, {}, 1};
    const bool spikes = work.notes[id].spike_height > 0;
    // In a stage each weight serves several steps, as many as the registers hold sums for.
    const bool has_few_registers = machine.is_cpu() && machine.vector * machine.real_bytes < 64;
    const std::uint32_t steps = !work.is_staged(id) || spikes ? 1 : has_few_registers ? 4 : 8;
    return {spikes ? "matrices on spikes" : "matrices",
            {},
            {"operators/matrix_columns.cl"},
            {{"PACKS", tiling.packs}, {"STEPS", steps}, {"SPIKES", spikes}},
            steps};
}

}  // namespace

Form matrix_form(const Work& work, ir::OperatorId id) {
    const ir::Operator& op = work.graph.operators[id];
    const Tiling& tiling = work.notes[id].tiling;
    const auto* learned = op.as<ir::LearnedProduct>();
    Form form{"learned matrices", {}, {"operators/learned_columns.cl"}};
    if (const auto* change = op.as<ir::WeightChange>()) {
        form = {"weight changes", {}, {"operators/weight_change.cl"}, {}, stateless_tile_steps(work.machine)};
        add_rules(form, {change->rule});
    } else if (tiling.by_rows) {
        const bool learns = learned != nullptr;
        form = {learns ? form.name : "matrices",
                {},
                {"operators/matrix_rows.cl"},
                {{"ROWS", tiling.rows},
                 {"PACKS", tiling.packs},
                 {"LEARNS", learns},
                 {"COPIES", learns && learned->present_weights != ir::no_signal}},
                learns ? 0 : stateless_tile_steps(work.machine)};
    } else if (learned == nullptr) {
        return fixed_form(work, id);
    }
    if (learned != nullptr) add_rules(form, learned->rules);
    return form;
}

void emit_matrix(Emitter& out, ir::OperatorId id) {
    const ir::Operator& op = out.work.graph.operators[id];
    const Tiling& tiling = out.work.notes[id].tiling;
    const double cost = effort(out.work, id).cost;
    const auto share = [&](const MatrixTile& tile, const Array& weights) {
        return 60 + cost * static_cast<double>(tile.size()) / static_cast<double>(weights.size());
    };
    if (const auto* change = op.as<ir::WeightChange>()) {
        emit_weight_change(out, *change);
    } else if (const auto* fixed = op.as<ir::MatrixProduct>()) {
        for (const MatrixTile& tile :
             add_tiles(out, out.constants, *fixed->weights, tiling, fixed->input.terms[0].weight)) {
            out.add_task(row_of(out, id, tile, *fixed->weights), share(tile, *fixed->weights));
        }
    } else {
        const ir::LearnedProduct& learned = *op.as<ir::LearnedProduct>();
        const std::vector<MatrixTile> tiles = add_tiles(out, out.state, *learned.weights, tiling, 1);
        if (!learned.saved_as.empty()) out.details.learned.push_back({learned.saved_as, learned.weights->shape, tiles});
        out.details.state_map.matrices.push_back({id, {"", learned.weights->shape, tiles}});
        const std::uint32_t parameters = add_parameters(out, learned.rules);
        for (const MatrixTile& tile : tiles) {
            rows::MatrixRow row = row_of(out, id, tile, *learned.weights);
            row.operands = add_operands(out, learned.rules, tile.first_row, tile.first_column);
            row.parameters = parameters;
            row.copy_stride = static_cast<std::uint32_t>(learned.weights->columns());
            row.copy = out.layout.ref(learned.present_weights, tile.first_row * row.copy_stride + tile.first_column);
            out.add_task(row, share(tile, *learned.weights));
        }
    }
}

}  // namespace nefsim::plan
