// An expression's working memory holds the doubles first, then the scalars, then the inputs that need gathering.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <unordered_map>

#include "codegen/calls.hpp"
#include "codegen/expression.hpp"
#include "lower/shared/kind.hpp"

namespace nefsim::lower {
namespace {

struct Prepared {
    std::shared_ptr<const expr::Lowered> lowered;
    expr::ProgramPtr host_terms;  // the terms of t that the host computes, for a device without float64

    std::size_t fed_inputs() const { return host_terms ? host_terms->result_shapes().size() : 0; }
};

/// The results of `terms` for each step, each from its own word on.
void fill_time_terms(const expr::Program& terms, const std::vector<std::uint32_t>& offsets, double dt,
                     std::uint64_t first_step, std::uint32_t steps, std::byte* feed) {
    for (std::uint32_t s = 0; s < steps; ++s) {
        const std::vector<Array> results = terms.evaluate({}, real(first_step + s) * dt);
        for (std::size_t i = 0; i < results.size(); ++i) {
            const std::vector<float> values(results[i].values.begin(), results[i].values.end());
            std::memcpy(feed + 4 * (offsets[i] + s * values.size()), values.data(), 4 * values.size());
        }
    }
}

struct Expressions : LoweringOf<ir::Expression> {
    using LoweringOf::LoweringOf;

    std::unordered_map<const expr::Program*, Prepared> programs;

    const Prepared& prepared(OperatorId id) const { return programs.at(op(id).program.get()); }
    std::uint32_t doubles_size(OperatorId id) const {
        return static_cast<std::uint32_t>(prepared(id).lowered->scratch_doubles * 8 / machine.real_bytes);
    }

    void legalize(OperatorId id) override {
        auto& [program, inputs, outputs, scratch] = op(id);
        if (scratch != ir::no_signal) return;
        if (!programs.contains(program.get())) {
            const auto [host, device] =
                machine.has_float64 ? expr::TimeSplit{nullptr, program} : expr::split_time_terms(*program);
            programs[program.get()] = {std::make_shared<expr::Lowered>(expr::lower(*device)), host};
        }
        std::uint64_t size = 1 + doubles_size(id) + prepared(id).lowered->scratch_scalars;
        for (const ir::Input& input : inputs) size += input.size;
        plan::require_addressable("expressions", size, rows::REF_OFFSET_MASK);
        scratch = graph.add_signal(static_cast<std::uint32_t>(size));
        graph.set_type(scratch, ir::Type::scratch);
    }

    Price price(OperatorId id) const override {
        const double flops = real(prepared(id).lowered->flops);
        return {100 + 4 * machine.singly(flops), flops};
    }

    void tile(OperatorIds /*ids*/, PartialSums& /*sums*/) override {}

    Form form(OperatorId id) const override {
        const std::size_t inputs = op(id).inputs.size() + prepared(id).fed_inputs();
        const std::size_t results = op(id).outputs.size();
        const auto calls = [=, lowered = prepared(id).lowered] {
            const codegen::Names operands =
                codegen::Elements{"outputs[{}]"}.take(results, codegen::Elements{"inputs[{}]"}.take(inputs));
            return codegen::expression_function(*lowered, "NAME(expression)") +
                   fmt::format("#define OPERANDS_OF_EXPRESSION {}\n", fmt::join(operands, ", "));
        };
        return {.name = "expressions",
                .templates = {"kernels/operators/expression.cl"},
                .switches = {{"INPUTS", inputs}, {"RESULTS", results}},
                .tile_steps = tuning.stateless_steps,
                .libraries = {"kernels/expressions.cl"},
                .calls = calls,
                .calls_digest = prepared(id).lowered->structure};
    }

    /// dt and then the expression's own, as doubles if the device has them.
    std::uint32_t add_exact_constants(Emitter& out, const expr::Lowered& lowered) const {
        std::vector<double> values{graph.dt};
        values.insert(values.end(), lowered.exact_constants.begin(), lowered.exact_constants.end());
        if (machine.has_float64) return out.tables.add(values, 2);
        return out.tables.add(std::vector<float>(values.begin(), values.end()));
    }

    std::uint32_t add_inputs(Emitter& out, OperatorId id, std::uint32_t free) const {
        std::vector<rows::ExpressionInput> inputs;
        for (const ir::Input& input : op(id).inputs) {
            if (input.is_plain()) {
                inputs.push_back({out.ref(input), input.size, {rows::NOWHERE}, rows::NOWHERE});
            } else {
                inputs.push_back({free, input.size, out.gather_singly(input), rows::NOWHERE});
                free += input.size;
            }
        }
        if (const expr::ProgramPtr& terms = prepared(id).host_terms) {
            std::vector<std::uint32_t> offsets;
            for (std::size_t i = 0; i < prepared(id).fed_inputs(); ++i) {
                const auto size = static_cast<std::uint32_t>(terms->result_size(i));
                offsets.push_back(out.feed.reserve(std::size_t{size} * out.plan.block_steps));
                inputs.push_back({rows::NOWHERE, size, {rows::NOWHERE}, offsets.back()});
            }
            out.details.feeds.push_back(
                {Digest(terms->digest()).add_all(offsets).add(graph.dt),
                 [terms, offsets, dt = graph.dt](auto... block) { fill_time_terms(*terms, offsets, dt, block...); }});
        }
        return out.tables.add(inputs);
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const expr::Lowered& lowered = *prepared(id).lowered;
            rows::ExpressionRow row{.fault = out.fault(id),
                                    .constants = out.constants.add_reals(lowered.constants),
                                    .exact_constants = add_exact_constants(out, lowered),
                                    .integers = out.tables.add(lowered.integers),
                                    .scratch = out.layout.ref(op(id).scratch, doubles_size(id)),
                                    .exact_scratch = out.layout.ref(op(id).scratch)};
            row.inputs = add_inputs(out, id, row.scratch + static_cast<std::uint32_t>(lowered.scratch_scalars));
            std::vector<std::uint32_t> outputs;
            for (const ir::SignalId output : op(id).outputs) outputs.push_back(out.layout.ref(output));
            row.outputs = out.tables.add(outputs);
            out.explain_fault(id, "an index is out of range",
                              "keep a computed index within its array, with clip or % for example");
            out.add_task(row, work.prices[id].cost);
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::Expression, Expressions)

}  // namespace nefsim::lower
