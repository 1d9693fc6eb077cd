#include "codegen/expression.hpp"

#include <fmt/format.h>

#include <map>

#include "codegen/expression_values.hpp"

namespace nefsim::codegen {
namespace {

using expr::Node;
using expr::NodeId;
using expr::Placement;
using Type = ValueWriter::Type;

constexpr std::size_t fewest_in_packs = 16;

/// Arranges an expression's loops and barriers.
class StageWriter {
public:
    explicit StageWriter(const expr::Schedule& schedule)
        : schedule_(schedule), dag_(*schedule.dag), values_(schedule, ValueWriter::Dialect::expression) {}

    std::string body() {
        const std::vector<std::vector<NodeId>> stages = nodes_by_stage();
        for (std::size_t stage = 0; stage < stages.size(); ++stage) {
            if (stage > 0) values_.line("team_sync();");
            for (const NodeId id : stages[stage]) write_node(id, stage);
        }
        values_.line("uint faults = 0;");
        if (dag_.bad_index) {
            const std::string is_bad = values_.read(*dag_.bad_index, "0", Type::truth);
            values_.line(fmt::format("faults |= {} ? {} : 0;", is_bad, index_out_of_range));
        }
        write_results();
        values_.line("return faults;");
        return values_.text();
    }
    const std::set<NodeId>& nodes_in_packs() const { return values_.nodes_in_packs(); }

private:
    /// Writes one element; `only_lane` is set where all lanes have the same.
    using Sink = std::function<void(const std::string& index, const std::string& value, std::string_view only_lane)>;

    std::vector<std::vector<NodeId>> nodes_by_stage() const {
        std::vector<std::vector<NodeId>> stages(schedule_.last_stage + 1);
        for (NodeId id = 0; id < dag_.nodes.size(); ++id) {
            const Placement& placement = schedule_.placements[id];
            if (placement.partials) stages[placement.stage - 1].push_back(id);
            stages[placement.stage].push_back(id);
        }
        return stages;
    }

    void write_node(NodeId id, std::size_t stage) {
        const Placement& placement = schedule_.placements[id];
        if (stage < placement.stage) return values_.store_partial_sums(id);
        if (placement.kind == Placement::Kind::number) return values_.define_number(id);
        if (placement.kind != Placement::Kind::stored) return;
        const auto store = [&](const std::string& index, const std::string& value, std::string_view only_lane) {
            values_.line(std::string(only_lane) +
                         values_.store(values_.scratch_element(id, placement.scratch, index), value));
        };
        write_elements(id, true, 0, values_.type_of(id), store);
    }

    /// Each part of a join gets a loop of its own, which needs no branches.
    void write_elements(NodeId id, bool must_compute, std::size_t start, Type type, const Sink& sink) {
        const Node& node = dag_.nodes[id];
        const bool is_computed = must_compute || schedule_.placements[id].kind == Placement::Kind::fused;
        if (node.kind == Node::Kind::join && is_computed) {
            for (const NodeId part : node.operands) {
                write_elements(part, false, start, type, sink);
                start += dag_.nodes[part].size;
            }
        } else if (node.size == 1) {
            sink(std::to_string(start), values_.read(id, "0", type),
                 is_result_ ? "if (c->lane == 0 && part == 0) " : "if (c->lane == 0) ");
        } else if (node.size > 1) {
            const Placement& placement = schedule_.placements[id];
            const bool is_scalar = !placement.is_exact && (node.kind != Node::Kind::constant || placement.constant);
            const bool in_packs =
                node.size >= fewest_in_packs && type != Type::exact && (is_computed ? placement.in_packs : is_scalar);
            values_.for_each_element({node.size, is_result_, in_packs}, [&](const std::string& i) {
                const std::string value = is_computed ? values_.compute(id, i, type) : values_.read(id, i, type);
                sink(index_sum(std::to_string(start), i), value, "");
            });
        }
    }

    void write_results() {
        is_result_ = true;
        std::map<NodeId, std::vector<std::size_t>> results_of;
        for (std::size_t k = 0; k < dag_.results.size(); ++k) results_of[dag_.results[k].node].push_back(k);
        for (const auto& entry : results_of) {
            const auto write = [&](const std::string& index, const std::string& value, std::string_view only_lane) {
                values_.line(fmt::format("faults |= {} ? {} : 0;", values_.is_not_finite(value), result_not_finite));
                for (const std::size_t k : entry.second) {
                    values_.line(std::string(only_lane) + values_.store(fmt::format("out{}[{}]", k, index), value));
                }
            };
            write_elements(entry.first, false, 0, Type::scalar, write);
        }
    }

    const expr::Schedule& schedule_;
    const expr::Dag& dag_;
    ValueWriter values_;
    bool is_result_ = false;
};

/// A comma and `pattern` for each first <= k < end.
std::string numbered(std::string_view pattern, std::size_t first, std::size_t end) {
    std::string text;
    for (std::size_t k = first; k < end; ++k) text += ", " + fmt::format(fmt::runtime(pattern), k);
    return text;
}

}  // namespace

plan::Calls expression_calls(const expr::Lowered& lowered, ExpressionUse use) {
    const expr::Schedule& schedule = *lowered.schedule;
    const std::size_t inputs = schedule.variable_count, results = schedule.dag->results.size();
    StageWriter writer(schedule);
    plan::Calls calls{fmt::format(
        "DEVICE_FN uint NAME(expression)(const Context* c, uint part, uint parts, exact t,\n"
        "        global const scalar* constants, global const exact* exact_constants, global const uint* integers,\n"
        "        global scalar* scratch, global exact* exact_scratch{}{}) {{\n{}}}\n"
        "#define OPERANDS_OF_EXPRESSION {}{}\n",
        numbered("global const scalar* in{}", 0, inputs), numbered("global scalar* out{}", 0, results), writer.body(),
        numbered("inputs[{}]", 0, inputs), numbered("outputs[{}]", 0, results))};
    encode_expression(lowered, use, writer.nodes_in_packs(), calls);
    return calls;
}

std::string equations_function(const expr::Lowered& lowered, std::string_view name) {
    const expr::Schedule& schedule = *lowered.schedule;
    const std::vector<expr::Output>& results = schedule.dag->results;
    ValueWriter values(schedule, ValueWriter::Dialect::equations);
    for (NodeId id = 0; id < schedule.dag->nodes.size(); ++id) values.define_number(id);
    for (std::size_t k = 1; k < results.size(); ++k) {
        values.line(fmt::format("*result{} = {};", k, values.read(results[k].node, "0", Type::scalar)));
    }
    values.line(fmt::format("return {};", values.read(results.at(0).node, "0", Type::scalar)));
    return fmt::format("MODEL_FN real {}(global const scalar* constants{}{}) {{\n{}}}\n", name,
                       numbered("real v{}", 0, schedule.variable_count), numbered("real* result{}", 1, results.size()),
                       values.text());
}

}  // namespace nefsim::codegen
