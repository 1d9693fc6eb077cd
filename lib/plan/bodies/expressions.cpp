// Expressions. Their working memory holds the doubles first, then the scalars, then the inputs that need gathering.
#include "plan/bodies/bodies.hpp"
#include "plan/cost.hpp"

namespace nefsim::plan {
namespace {

std::uint32_t doubles_size(const Work& work, const expr::Lowered& lowered) {
    return static_cast<std::uint32_t>(lowered.scratch_doubles * 8 / work.machine.real_bytes);
}

std::size_t fed_inputs(const Notes& notes) { return notes.host_terms ? notes.host_terms->result_shapes().size() : 0; }

/// dt and then the expression's own, as doubles if the device has them.
std::uint32_t add_exact_constants(Emitter& out, const expr::Lowered& lowered) {
    std::vector<double> values{out.work.graph.dt};
    values.insert(values.end(), lowered.exact_constants.begin(), lowered.exact_constants.end());
    if (out.machine.device.has_float64) return out.tables.add(values, 2);
    return out.tables.add(std::vector<float>(values.begin(), values.end()));
}

}  // namespace

std::uint32_t scratch_size(const Work& work, ir::OperatorId id) {
    const expr::Lowered& lowered = *work.notes[id].expression;
    std::uint64_t size = 1 + doubles_size(work, lowered) + lowered.scratch_scalars;
    for (const ir::Input& input : work.graph.operators[id].as<ir::Expression>()->inputs) size += input.size;
    require_addressable("expressions", size, rows::REF_OFFSET_MASK);
    return static_cast<std::uint32_t>(size);
}

Form expression_form(const Work& work, ir::OperatorId id) {
    const ir::Expression& expression = *work.graph.operators[id].as<ir::Expression>();
    Form form{"expressions", {"expressions.cl"}, {"operators/expression.cl"}, {}, stateless_tile_steps(work.machine)};
    form.expression = work.notes[id].expression;
    form.expression_inputs = expression.inputs.size() + fed_inputs(work.notes[id]);
    form.expression_results = expression.outputs.size() - 1;
    form.switches = {{"INPUTS", form.expression_inputs}, {"RESULTS", form.expression_results}};
    return form;
}

void emit_expression(Emitter& out, ir::OperatorId id) {
    const ir::Expression& expression = *out.work.graph.operators[id].as<ir::Expression>();
    const Notes& notes = out.work.notes[id];
    const expr::Lowered& lowered = *notes.expression;
    rows::ExpressionRow row{.fault = out.fault(id),
                            .constants = out.constants.add_reals(lowered.constants),
                            .exact_constants = add_exact_constants(out, lowered),
                            .integers = out.tables.add(lowered.integers),
                            .exact_scratch = out.layout.ref(expression.outputs.back())};
    row.scratch = row.exact_scratch + doubles_size(out.work, lowered);

    std::vector<rows::ExpressionInput> inputs;
    std::uint32_t free = row.scratch + static_cast<std::uint32_t>(lowered.scratch_scalars);
    for (const ir::Input& input : expression.inputs) {
        if (input.is_contiguous() && input.terms[0].weight == 1) {
            inputs.push_back({out.ref(input), input.size, {rows::NOWHERE}, rows::NOWHERE});
        } else {
            inputs.push_back({free, input.size, out.gather_singly(input), rows::NOWHERE});
            free += input.size;
        }
    }
    if (notes.host_terms) out.details.time_feeds.push_back({notes.host_terms, {}});
    for (std::size_t i = 0; i < fed_inputs(notes); ++i) {
        const std::size_t size = notes.host_terms->result_size(i);
        const std::uint32_t offset = out.feed.reserve(size * out.plan.block_steps);
        out.details.time_feeds.back().offsets.push_back(offset);
        inputs.push_back({rows::NOWHERE, static_cast<std::uint32_t>(size), {rows::NOWHERE}, offset});
    }
    row.inputs = out.tables.add(inputs);

    std::vector<std::uint32_t> outputs;
    outputs.reserve(expression.outputs.size());
    for (const ir::SignalId output : expression.outputs) outputs.push_back(out.layout.ref(output));
    row.outputs = out.tables.add(outputs);
    out.add_task(row, effort(out.work, id).cost);
}

}  // namespace nefsim::plan
