#include "expr/schedule.hpp"

#include <algorithm>

namespace nefsim::expr {
namespace {

// Costs are rough counts of instructions for one element, with all that is fused into it. Above these limits, storing
// a value is better than computing it inside its readers.
constexpr std::size_t limit_if_repeated = 2;  // each element is read many times
constexpr std::size_t limit_if_shared = 8;    // it has several readers, or one lane reads all of it
constexpr std::size_t limit_of_depth = 200;   // bounds the code generator's recursion
constexpr std::size_t costly = limit_if_shared + 1;
constexpr std::size_t most_branches = 4;  // parts of a join that is read element by element

bool is_loop(const Node& node) {
    return node.kind == Node::Kind::reduce || node.kind == Node::Kind::find || node.kind == Node::Kind::product ||
           node.kind == Node::Kind::convolution;
}

bool needs_partial_sums(const Node& node) {
    const bool is_sum = node.kind == Node::Kind::reduce || node.kind == Node::Kind::product;
    return is_sum && node.axis.length > 2 * partial_sums && node.size <= partial_sums / 4;
}

std::size_t own_cost(const Node& node) {
    if (node.kind == Node::Kind::join && node.operands.size() > most_branches) return limit_of_depth + 1;
    return is_loop(node) || (node.kind == Node::Kind::elementwise && is_costly(node.op)) ? costly : 1;
}

std::size_t limit_for(const Node& reader, const Node& operand) {
    const std::size_t reads = reader.size * (is_loop(reader) ? reader.axis.length : 1);
    if (reader.kind != Node::Kind::join && reads > operand.size) return limit_if_repeated;
    return is_loop(reader) ? limit_if_shared : limit_of_depth;
}

/// For each node, the greatest cost at which it is still fused.
std::vector<std::size_t> cost_limits(const Dag& dag) {
    std::vector<std::size_t> limits(dag.nodes.size(), SIZE_MAX);
    std::vector<std::optional<std::size_t>> readers(dag.nodes.size());
    for (const Output& result : dag.results) readers[result.node] = dag.nodes.size();  // equal results share a loop
    for (std::size_t id = 0; id < dag.nodes.size(); ++id) {
        const Node& reader = dag.nodes[id];
        for (const NodeId operand : reader.operands) {
            const bool is_shared =
                readers[operand] && (readers[operand] != id || reader.kind != Node::Kind::elementwise);
            limits[operand] = std::min(
                {limits[operand], limit_for(reader, dag.nodes[operand]), is_shared ? limit_if_shared : limit_of_depth});
            readers[operand] = id;
        }
    }
    return limits;
}

bool runs_in_packs(const Schedule& schedule, const Node& node) {
    const auto is_readable = [&](NodeId id) {
        const Placement& operand = schedule.placements[id];
        if (operand.kind == Placement::Kind::fused) return operand.in_packs;
        return operand.kind == Placement::Kind::number || !operand.is_exact;
    };
    const bool is_range = node.kind == Node::Kind::view && node.strides.size() == 1 && node.strides[0].step == 1;
    const bool folds_rows = node.kind == Node::Kind::reduce && node.axis.outer == 1;
    return (node.kind == Node::Kind::elementwise || is_range || folds_rows) &&
           std::ranges::all_of(node.operands, is_readable);
}

std::size_t first_readable_stage(const Placement& placement) {
    return placement.stage + (placement.kind == Placement::Kind::stored ? 1 : 0);
}

std::size_t reserve_scratch(Schedule& schedule, bool is_exact, std::size_t size) {
    std::size_t& used = is_exact ? schedule.scratch_doubles : schedule.scratch_scalars;
    used += size;
    return used - size;
}

}  // namespace

Schedule make_schedule(std::shared_ptr<const Dag> dag, std::size_t variable_count) {
    const std::vector<bool> is_exact = find_time_terms(*dag);
    const std::vector<std::size_t> limits = cost_limits(*dag);
    std::vector<std::size_t> costs;  // of reading one element
    Schedule schedule{.dag = std::move(dag), .variable_count = variable_count};
    for (const Node& node : schedule.dag->nodes) {
        const std::size_t id = costs.size();
        Placement placement{.is_exact = is_exact[id]};
        std::size_t cost = own_cost(node);
        for (std::size_t k = 0; k < node.operands.size(); ++k) {
            const NodeId operand = node.operands[k];
            placement.stage = std::max(placement.stage, first_readable_stage(schedule.placements[operand]));
            if (k == 0 || operand != node.operands[0]) cost += costs[operand];
        }
        if (needs_partial_sums(node)) {
            placement.partials = reserve_scratch(schedule, placement.is_exact, node.size * partial_sums);
            ++placement.stage;
        }
        if (node.size == 1) {
            placement.kind = Placement::Kind::number;
            cost = 0;
        } else if (cost > limits[id]) {
            placement.kind = Placement::Kind::stored;
            placement.scratch = reserve_scratch(schedule, placement.is_exact, node.size);
            cost = 1;
        } else if (!node.operands.empty()) {
            placement.kind = Placement::Kind::fused;
        }
        placement.in_packs = !placement.is_exact && !placement.partials && runs_in_packs(schedule, node);
        costs.push_back(cost);
        schedule.last_stage = std::max(schedule.last_stage, first_readable_stage(placement));
        schedule.placements.push_back(placement);
    }
    return schedule;
}

}  // namespace nefsim::expr
