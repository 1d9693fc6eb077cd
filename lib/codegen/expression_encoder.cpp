// An expression as instructions for kernels/general/expressions.cl.
#include "codegen/expression_encoder.hpp"

#include <bit>

#include "codegen/instructions.hpp"
#include "expr/schedule.hpp"

namespace nefsim::codegen {
namespace {

using namespace instructions;
using expr::NodeId;
using expr::Op;
using Kind = expr::Node::Kind;

uint word(auto number) { return static_cast<uint>(number); }

class Encoder {
public:
    Encoder(const expr::Lowered& lowered, ExpressionUse use, plan::Calls& calls)
        : schedule_(*lowered.schedule), dag_(*schedule_.dag), is_map_(lowered.is_map), use_(use), calls_(calls) {
        calls.instructions = {word(is_map_), 0};
    }

    void add_node(NodeId id, bool in_packs) {
        const expr::Node& node = dag_.nodes[id];
        places_.push_back(word(calls_.workspace));
        if (node.kind == Kind::constant) return;
        calls_.workspace += is_map_ ? std::min(node.size, use_.part_size) : node.size;
        const bool is_exact = schedule_.placements[id].is_exact;
        Instruction it{.op = word(node.op),
                       .is_exact = is_exact,
                       .partial_sums = word(schedule_.placements[id].partials ? expr::partial_sums : 1),
                       .size = word(node.size),
                       .to = places_[id],
                       .length = word(node.axis.length),
                       .inner = word(node.axis.inner)};
        if (!node.operands.empty()) {
            it.a = operand(node.operands.front(), is_exact);
            it.c = operand(node.operands.back(), is_exact);
            it.b = node.operands.size() == 3 ? operand(node.operands[1], is_exact) : it.c;
        }
        switch (node.kind) {
            case Kind::variable: return add_load(it, node);
            case Kind::elementwise: return add_map(it, node, in_packs);
            case Kind::view: return add_view(it, node, schedule_.placements[id].integer);
            case Kind::take: return add_take(it, node.operands[1]);
            case Kind::join: return add_join(it, node);
            case Kind::find: return add(DO_FIND, it);
            case Kind::reduce: return add(DO_REDUCE, it);
            case Kind::product: return add(DO_PRODUCT, it);
            case Kind::convolution: return add(DO_CONVOLVE, it);
            default: return add(DO_TIME, it);
        }
    }

    void add_results() {
        if (dag_.bad_index) add(DO_CHECK, {.size = 1, .a = operand(*dag_.bad_index, false)});
        for (std::size_t k = 0; k < dag_.results.size(); ++k) {
            const NodeId id = dag_.results[k].node;
            add(DO_STORE, {.op = word(k), .size = word(dag_.nodes[id].size), .a = operand(id, false)});
        }
    }

private:
    Operand operand(NodeId id, bool for_exact) const {
        const expr::Placement& placement = schedule_.placements[id];
        const uint stride = word(dag_.nodes[id].size > 1);
        if (dag_.nodes[id].kind != Kind::constant) return {IN_WORKSPACE, places_[id], stride};
        if (!for_exact && placement.constant) return {IN_CONSTANTS, word(*placement.constant), stride};
        return {IN_EXACT_CONSTANTS, word(placement.exact_constant.value_or(0)), stride};
    }

    void add(uint action, Instruction it, const std::vector<uint>& more = {}) {
        using Words = std::array<uint, sizeof it / sizeof(uint)>;
        it.action = action;
        it.words = word(Words().size() + more.size());
        const auto words = std::bit_cast<Words>(it);
        calls_.instructions.insert(calls_.instructions.end(), words.begin(), words.end());
        calls_.instructions.insert(calls_.instructions.end(), more.begin(), more.end());
        ++calls_.instructions[1];
    }

    void add_load(Instruction it, const expr::Node& node) {
        it.op = word(node.offset);
        it.in_packs = use_.gathers_packs;
        add(DO_LOAD, it);
    }

    void add_map(Instruction it, const expr::Node& node, bool in_packs) {
        it.in_packs = in_packs && expr::is_costly(node.op);  // the others are exactly rounded
        it.b.is_truth = node.op == Op::logical_and || node.op == Op::logical_or;
        it.a.is_truth = it.b.is_truth != 0 || node.op == Op::logical_not || node.op == Op::select;
        add(DO_MAP, it);
    }

    void add_view(Instruction it, const expr::Node& node, std::optional<std::size_t> integer) {
        it.b = {word(integer ? IN_INTEGERS : IN_ITSELF), word(integer.value_or(node.offset))};
        std::vector<uint> axes;
        for (const auto& [count, step] : node.strides) axes.insert(axes.end(), {word(count), word(step)});
        add(DO_VIEW, it, axes);
    }

    void add_take(Instruction it, NodeId indices) {
        it.partial_sums = word(dag_.nodes[indices].size);
        if (dag_.nodes[indices].kind == Kind::constant)
            it.b = {IN_INTEGERS, word(schedule_.placements[indices].integer.value_or(0))};
        add(DO_TAKE, it);
    }

    void add_join(Instruction it, const expr::Node& node) {
        it.op = OP_COPY;
        for (const NodeId part : node.operands) {
            it.a = it.b = it.c = operand(part, it.is_exact != 0);
            it.size = word(dag_.nodes[part].size);
            add(DO_MAP, it);
            it.to += it.size;
        }
    }

    const expr::Schedule& schedule_;
    const expr::Dag& dag_;
    bool is_map_;
    ExpressionUse use_;
    plan::Calls& calls_;
    std::vector<uint> places_;  // in the workspace, by node
};

}  // namespace

void encode_expression(const expr::Lowered& lowered, ExpressionUse use, const std::set<NodeId>& in_packs,
                       plan::Calls& calls) {
    Encoder encoder(lowered, use, calls);
    for (NodeId id = 0; id < lowered.schedule->dag->nodes.size(); ++id) encoder.add_node(id, in_packs.contains(id));
    encoder.add_results();
}

}  // namespace nefsim::codegen
