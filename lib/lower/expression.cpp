// A large expression is run in parts, which each write a share of the results. Its working memory holds for each part
// the doubles and then the scalars, and after those the inputs that need gathering.
#include <unordered_map>

#include "codegen/expression.hpp"
#include "lower/shared/kind.hpp"
#include "lower/shared/slices.hpp"
#include "support/rounding.hpp"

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

    std::uint32_t part_scratch(OperatorId id) const {
        return round_up(doubles_size(id) + static_cast<std::uint32_t>(prepared(id).lowered->scratch_scalars), 2);
    }

    double cost_of(const expr::Lowered& lowered) const {
        return 4 * (machine.singly(real(lowered.flops - lowered.pack_flops)) + machine.packs(real(lowered.pack_flops)));
    }

    /// The values of each part, which are a multiple of 32, as in `start_of_part`.
    static std::uint32_t part_size(std::uint32_t size, std::uint32_t parts) {
        return divide_up(divide_up(size, 32), parts) * 32;
    }

    std::uint32_t largest_result(OperatorId id) const {
        std::uint32_t size = 1;
        for (const ir::SignalId output : op(id).outputs) size = std::max(size, graph.size_of(output));
        return size;
    }

    std::uint32_t parts_of(OperatorId id) const {
        const expr::Lowered& lowered = *prepared(id).lowered;
        const std::uint32_t size = largest_result(id);
        const double shared = real(lowered.flops - lowered.repeated_flops) + size;
        // A GPU has teams to spare for what each part repeats.
        const double least = std::max(4.0 * tuning.light_task_values, real(lowered.repeated_flops) / tuning.lanes);
        const double most = std::min(divide_up(size, 32), 4096U);
        const auto parts = static_cast<std::uint32_t>(std::clamp(shared / least, 1.0, most));
        return divide_up(size, part_size(size, parts));
    }

    void legalize(OperatorId id) override {
        auto& [program, inputs, outputs, scratch] = op(id);
        if (!programs.contains(program.get())) {
            const auto [host, device] =
                machine.has_float64 ? expr::TimeSplit{nullptr, program} : expr::split_time_terms(*program);
            programs[program.get()] = {std::make_shared<expr::Lowered>(expr::lower(*device)), host};
        }
        // The parts of a map each gather their own values. Otherwise a sum does it, on as many teams as it likes.
        const std::uint32_t parts = parts_of(id);
        for (ir::Input& input : inputs) {
            const bool is_own = prepared(id).lowered->is_map && input.size > 1;
            if (!is_own && (parts > 1 || input.size > 4 * tuning.light_task_values)) make_plain(id, input);
        }
        if (scratch != ir::no_signal) return;
        std::uint64_t size = 1 + std::uint64_t{parts} * part_scratch(id);
        for (const ir::Input& input : inputs) size += input.size;
        plan::require_addressable("expressions", size, rows::REF_OFFSET_MASK);
        scratch = graph.add_signal(static_cast<std::uint32_t>(size));
        graph.set_type(scratch, ir::Type::scratch);
    }

    Price price(OperatorId id) const override {
        return {.cost = 100 + cost_of(*prepared(id).lowered),
                .flops = real(prepared(id).lowered->flops),
                .exchanges = true};
    }

    bool gathers_packs(OperatorId id) const {
        return std::ranges::any_of(op(id).inputs, [&](const ir::Input& input) { return input.size >= 32; });
    }

    Form form(OperatorId id) const override {
        const std::size_t inputs = op(id).inputs.size() + prepared(id).fed_inputs();
        const std::size_t results = op(id).outputs.size();
        const codegen::ExpressionUse use{part_size(largest_result(id), parts_of(id)), gathers_packs(id)};
        return {.name = "expressions",
                .templates = {"kernels/operators/expression.cl"},
                .switches = {{"INPUTS", inputs}, {"RESULTS", results}, {"IN_PACKS", gathers_packs(id)}},
                .tile_steps = tuning.stateless_steps,
                .libraries = {"kernels/expressions.cl", "kernels/operators/expression_input.cl"},
                .calls = [use, lowered = prepared(id).lowered] { return codegen::expression_calls(*lowered, use); },
                .calls_digest = prepared(id).lowered->structure};
    }

    /// dt and then the expression's own, as doubles if the device has them.
    std::uint32_t add_exact_constants(Emitter& out, const expr::Lowered& lowered) const {
        std::vector<double> values{graph.dt};
        values.insert(values.end(), lowered.exact_constants.begin(), lowered.exact_constants.end());
        if (machine.has_float64) return out.tables.add(values, 2);
        return out.tables.add(std::vector<float>(values.begin(), values.end()));
    }

    std::vector<rows::ExpressionInput> fed_inputs(Emitter& out, OperatorId id) const {
        std::vector<rows::ExpressionInput> inputs;
        const expr::ProgramPtr& terms = prepared(id).host_terms;
        if (!terms) return inputs;
        std::vector<std::uint32_t> offsets;
        for (std::size_t i = 0; i < prepared(id).fed_inputs(); ++i) {
            const auto size = static_cast<std::uint32_t>(terms->result_size(i));
            offsets.push_back(out.feed.reserve(std::size_t{size} * out.plan.block_steps));
            inputs.push_back({rows::NOWHERE, size, 0, {rows::NOWHERE}, offsets.back()});
        }
        out.details.feeds.push_back(
            {Digest(terms->digest()).add_all(offsets).add(graph.dt),
             [terms, offsets, dt = graph.dt](auto... block) { fill_time_terms(*terms, offsets, dt, block...); }});
        return inputs;
    }

    /// For each part. Those that need gathering lie from `free` on.
    std::vector<std::vector<rows::ExpressionInput>> own_inputs(Emitter& out, OperatorId id, std::uint32_t free) const {
        std::vector<std::vector<rows::ExpressionInput>> parts(parts_of(id));
        for (const ir::Input& input : op(id).inputs) {
            if (input.is_plain()) {
                for (auto& part : parts)
                    part.push_back({out.ref(input), input.size, 0, {rows::NOWHERE}, rows::NOWHERE});
                continue;
            }
            const Slicer slicer(input);
            std::uint32_t first = 0;
            for (auto& part : parts) {
                const std::uint32_t count = std::min(part_size(input.size, parts.size()), input.size - first);
                const ir::Input own = slicer.slice(first, count);
                part.push_back(
                    {free, count, first, gathers_packs(id) ? out.gather(own) : out.gather_singly(own), rows::NOWHERE});
                first += count;
            }
            free += input.size;
        }
        return parts;
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const expr::Lowered& lowered = *prepared(id).lowered;
            std::vector<std::uint32_t> outputs;
            for (const ir::SignalId output : op(id).outputs) outputs.push_back(out.layout.ref(output));
            rows::ExpressionRow row{.fault = out.fault(id),
                                    .constants = out.constants.add_reals(lowered.constants),
                                    .exact_constants = add_exact_constants(out, lowered),
                                    .integers = out.tables.add(lowered.integers),
                                    .outputs = out.tables.add(outputs),
                                    .parts = parts_of(id)};
            out.explain_fault(id, "an index is out of range",
                              "keep a computed index within its array, with clip or % for example");
            const std::vector<rows::ExpressionInput> fed = fed_inputs(out, id);
            for (auto& inputs : own_inputs(out, id, out.layout.ref(op(id).scratch, row.parts * part_scratch(id)))) {
                inputs.insert(inputs.end(), fed.begin(), fed.end());
                row.inputs = out.tables.add(inputs);
                row.exact_scratch = out.layout.ref(op(id).scratch, row.part * part_scratch(id));
                row.scratch = row.exact_scratch + doubles_size(id);
                out.add_task(row, work.prices[id].cost / row.parts);
                ++row.part;
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::Expression, Expressions)

}  // namespace nefsim::lower
