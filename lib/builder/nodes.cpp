#include "builder/members.hpp"
#include "builder/terms.hpp"

namespace nefsim::builder {
namespace {

using Kind = model::Node::Kind;

const ir::HostCall* host_call_of(const Assembly& assembly, const model::Node& node) {
    const auto found = assembly.options.host_nodes.find(node.name);
    return found != assembly.options.host_nodes.end() ? &found->second : nullptr;
}

bool is_source(const Assembly& assembly, const model::Node& node) {
    if (host_call_of(assembly, node) != nullptr) return false;
    return node.kind == Kind::constant || node.kind == Kind::process ||
           (node.kind == Kind::expression && node.size_in == 0 && node.state.empty());
}

ir::SignalId add_source(Assembly& assembly, const model::Node& node, ir::MemberId member) {
    if (node.kind == Kind::process) return assembly.add_process(*node.object, node.size_out, node.noise_seed, member);
    if (node.kind == Kind::constant && assembly.is_changeable("nodes/", node.name))
        return assembly.add(ir::Parameter{"nodes/" + node.name, node.constant}, node.size_out, member).terms[0].signal;
    const ir::Input output = node.kind == Kind::constant ? assembly.constant(node.constant, member)
                                                         : assembly.evaluated(node.program, {}, member);
    return output.terms.front().signal;
}

std::unique_ptr<ir::Definition> make_parts(ir::Graph& graph, const std::vector<std::uint32_t>& bounds) {
    ir::Input joined{bounds.back(), {}};
    for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
        const std::uint32_t size = bounds[i + 1] - bounds[i];
        joined.terms.push_back({graph.add_signal(size), 0, bounds[i], size});
    }
    return std::make_unique<ir::Definition>(std::move(joined));
}

void sum_parts(ir::Graph& graph, NodeWiring& wiring, ir::MemberId member) {
    const ir::Definition whole(std::move(wiring.input));
    for (const ir::Term& part : wiring.parts->input().terms) {
        ir::Input input{part.count, {}};
        whole.expand({wiring.output, part.to, 0, part.count}, input.terms);
        graph.add(ir::Sum{std::move(input), part.signal}, member);
    }
    wiring.input = wiring.parts->input();
}

ir::Expression expression_of(const ir::Graph& graph, const model::Node& node, NodeWiring& wiring) {
    ir::Expression expression{node.program, {}, {wiring.output}};
    if (node.size_in > 0) expression.inputs.push_back(std::move(wiring.input));
    for (const ir::SignalId state : wiring.states) {
        expression.inputs.push_back(graph.whole(state, true));
        expression.outputs.push_back(state);
    }
    return expression;
}

}  // namespace

void start_nodes(Assembly& assembly, const NodeCuts& cuts) {
    for (std::size_t i = 0; i < assembly.nodes.size(); ++i) {
        const model::Node& node = assembly.description.nodes[i];
        const ir::MemberId member = Assembly::node_member(i);
        NodeWiring& wiring = assembly.nodes[i];
        wiring.input.size = static_cast<std::uint32_t>(node.size_in);
        wiring.output =
            is_source(assembly, node) ? add_source(assembly, node, member) : assembly.add_signal(node.size_out, member);
        for (const auto& [name, initial] : node.state) {
            wiring.states.push_back(assembly.add_signal(initial->size(), member));
            assembly.graph.signals.back().initial = initial;
        }
    }
    for (const auto& [node, bounds] : cuts) assembly.nodes[node].parts = make_parts(assembly.graph, bounds);
}

ir::Input read_node(const Assembly& assembly, std::size_t node, const model::Slice& slice) {
    const NodeWiring& wiring = assembly.nodes[node];
    const ir::Input read = read_slice(wiring.output, slice);
    return wiring.parts ? ir::substitute(read, wiring.output, *wiring.parts) : read;
}

void finish_nodes(Assembly& assembly) {
    ir::Graph& graph = assembly.graph;
    for (std::size_t i = 0; i < assembly.nodes.size(); ++i) {
        const model::Node& node = assembly.description.nodes[i];
        const ir::MemberId member = Assembly::node_member(i);
        NodeWiring& wiring = assembly.nodes[i];
        if (is_source(assembly, node)) continue;
        if (const ir::HostCall* call = host_call_of(assembly, node)) {
            graph.add(ir::HostCall{call->function, call->ahead, std::move(wiring.input), wiring.output}, member);
        } else if (node.kind == Kind::expression) {
            graph.add(expression_of(graph, node, wiring), member);
        } else if (node.kind == Kind::synapse) {
            graph.add(ir::Filter{assembly.dynamics(*node.object, member), std::move(wiring.input), wiring.output},
                      member);
        } else {
            if (wiring.parts) sum_parts(graph, wiring, member);
            graph.add(ir::Sum{std::move(wiring.input), wiring.output}, member);
        }
    }
}

}  // namespace nefsim::builder
