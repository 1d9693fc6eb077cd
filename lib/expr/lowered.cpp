#include "expr/lowered.hpp"

#include "expr/schedule.hpp"

namespace nefsim::expr {
namespace {

/// Offsets into an array this short are written into the code, which saves a load. They cannot make many variants.
constexpr std::size_t longest_with_fixed_offsets = 8;

template <class Number>
void store_once(std::optional<std::size_t>& place, const std::vector<double>& values, std::vector<Number>& table) {
    if (place) return;
    place = table.size();
    table.insert(table.end(), values.begin(), values.end());
}

void fill_tables(Schedule& schedule, Lowered& lowered) {
    const std::vector<Node>& nodes = schedule.dag->nodes;
    const auto read_as_real = [&](NodeId id, bool is_exact) {
        if (nodes[id].kind != Node::Kind::constant) return;
        Placement& placement = schedule.placements[id];
        store_once(is_exact ? placement.exact_constant : placement.constant, nodes[id].values->values,
                   is_exact ? lowered.exact_constants : lowered.constants);
    };
    for (NodeId id = 0; id < nodes.size(); ++id) {
        const Node& node = nodes[id];
        for (std::size_t k = 0; k < node.operands.size(); ++k) {
            const NodeId operand = node.operands[k];
            if (node.kind == Node::Kind::take && k == 1 && nodes[operand].kind == Node::Kind::constant) {
                store_once(schedule.placements[operand].integer, nodes[operand].values->values, lowered.integers);
            } else {
                read_as_real(operand, schedule.placements[id].is_exact);
            }
        }
        if (node.kind == Node::Kind::view && nodes[node.operands[0]].size > longest_with_fixed_offsets) {
            store_once(schedule.placements[id].integer, {static_cast<double>(node.offset)}, lowered.integers);
        }
    }
    for (const Output& result : schedule.dag->results) read_as_real(result.node, false);
    if (schedule.dag->bad_index) read_as_real(*schedule.dag->bad_index, false);
}

Digest structure_of(const Schedule& schedule) {
    const Dag& dag = *schedule.dag;
    std::vector<std::uint64_t> words{schedule.variable_count, dag.nodes.size(), dag.bad_index.value_or(UINT32_MAX)};
    for (std::size_t id = 0; id < dag.nodes.size(); ++id) {
        dag.nodes[id].append_form(words);
        words.push_back(schedule.placements[id].integer ? 0 : dag.nodes[id].offset);
    }
    for (const Output& result : dag.results) words.push_back(result.node);
    return Digest{}.add_all(words);
}

std::size_t flops_of(const Node& node) {
    switch (node.kind) {
        case Node::Kind::elementwise: return node.size;
        case Node::Kind::reduce:
        case Node::Kind::find: return node.size * node.axis.length;
        case Node::Kind::product:
        case Node::Kind::convolution: return 2 * node.size * node.axis.length;
        default: return 0;
    }
}

void count_work(const Schedule& schedule, Lowered& lowered) {
    const std::vector<Node>& nodes = schedule.dag->nodes;
    const std::size_t size = nodes[schedule.dag->results.at(0).node].size;
    std::vector<bool> is_repeated(nodes.size());
    lowered.is_map = true;
    for (std::size_t id = nodes.size(); id-- > 0;) {
        const Node& node = nodes[id];
        const Placement& placement = schedule.placements[id];
        const bool is_fused = placement.kind == Placement::Kind::fused;
        lowered.flops += flops_of(node);
        if (placement.in_packs && node.size > 1) lowered.pack_flops += flops_of(node);
        lowered.is_map = lowered.is_map && (node.size == 1 || node.size == size) &&
                         placement.kind != Placement::Kind::stored &&
                         (node.operands.empty() || node.kind == Node::Kind::elementwise);
        if (is_fused && !is_repeated[id]) continue;
        lowered.repeated_flops += flops_of(node);
        for (const NodeId operand : node.operands) is_repeated[operand] = true;
    }
}

/// The terms of t alone that something other than such a term needs.
std::vector<NodeId> largest_time_terms(const Dag& dag) {
    const std::vector<bool> is_term = find_time_terms(dag);
    std::vector<bool> is_needed(dag.nodes.size());
    for (const Output& result : dag.results) is_needed[result.node] = true;
    if (dag.bad_index) is_needed[*dag.bad_index] = true;
    for (NodeId id = 0; id < dag.nodes.size(); ++id) {
        if (is_term[id]) continue;
        for (const NodeId operand : dag.nodes[id].operands) is_needed[operand] = true;
    }
    std::vector<NodeId> terms;
    for (NodeId id = 0; id < dag.nodes.size(); ++id) {
        if (is_term[id] && is_needed[id]) terms.push_back(id);
    }
    return terms;
}

}  // namespace

Lowered lower(const Program& program) {
    Schedule schedule = make_schedule(program.shared_dag(), program.variables().size());
    Lowered lowered{.scratch_scalars = schedule.scratch_scalars,
                    .scratch_doubles = schedule.scratch_doubles,
                    .uses_time = program.uses_time()};
    fill_tables(schedule, lowered);
    count_work(schedule, lowered);
    lowered.structure = structure_of(schedule);
    lowered.schedule = std::make_shared<const Schedule>(std::move(schedule));
    return lowered;
}

TimeSplit split_time_terms(const Program& program) {
    if (!program.uses_time()) return {nullptr, std::make_shared<const Program>(program)};
    Dag host{.nodes = program.dag().nodes};
    Dag device = program.dag();
    std::vector<Variable> variables = program.variables();
    for (const NodeId id : largest_time_terms(program.dag())) {
        const std::size_t size = device.nodes[id].size;
        host.results.push_back({id, {size}});
        device.nodes[id] = {.kind = Node::Kind::variable, .size = size, .offset = variables.size()};
        variables.push_back({"a term of t", {size}});
    }
    return {std::make_shared<const Program>(std::vector<Variable>{}, std::move(host)),
            std::make_shared<const Program>(std::move(variables), std::move(device))};
}

}  // namespace nefsim::expr
