#include "plan/dependencies.hpp"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

#include "ir/order.hpp"

namespace nefsim::plan {
namespace {

/// A signal that leaves a loop is kept for a whole block. A reader that takes little of a wide one is better run
/// inside.
bool belongs_with_writer(const ir::Graph& graph, const ir::Operator& reader, const ir::Term& term) {
    const std::uint32_t size = graph.size_of(term.signal);
    if (size < 1024) return false;
    if (reader.as<ir::Probe>() != nullptr) return true;
    const auto* filter = reader.as<ir::Filter>();
    return filter != nullptr && (size >= 16384 || size >= 4 * filter->input.size);
}

}  // namespace

Dependencies::Dependencies(const ir::Graph& graph, const Machine& machine)
    : sources(graph.operators.size()), step_order(ir::step_order(graph)) {
    const std::vector<ir::OperatorId> writers = ir::writers(graph);
    std::vector<std::pair<ir::OperatorId, ir::OperatorId>> joining;
    for (ir::OperatorId id = 0; id < sources.size(); ++id) {
        for (const ir::Input* input : ir::inputs(graph.operators[id])) {
            for (const ir::Term& term : input->terms) {
                const ir::OperatorId writer = writers[term.signal];
                if (graph.operators[writer].as<ir::Constant>() != nullptr) continue;
                const Dependency dependency{writer, term.delayed};
                if (!sources[id].empty() && sources[id].back() == dependency) continue;
                sources[id].push_back(dependency);
                if (belongs_with_writer(graph, graph.operators[id], term)) joining.emplace_back(writer, id);
            }
        }
        std::ranges::sort(sources[id]);
        sources[id].erase(std::unique(sources[id].begin(), sources[id].end()), sources[id].end());
    }
    find_components(sources);
    for (ir::OperatorId id = 0; id < sources.size() && machine.device.has_ptx; ++id) {
        if (filters_one_loop(graph, id)) joining.emplace_back(sources[id][0].source, id);
    }

    // An edge back to the writer draws a reader into its loop. The second round takes the probes of such filters.
    auto edges = joining.empty() ? decltype(sources){} : sources;
    for (int round = 0; round < 2 && !joining.empty(); ++round) {
        for (const auto& [writer, reader] : joining) {
            if (is_loop[component_of[writer]]) edges[writer].push_back({reader, true});
        }
        find_components(edges);
    }
}

bool Dependencies::filters_one_loop(const ir::Graph& graph, ir::OperatorId id) const {
    if (graph.operators[id].as<ir::Filter>() == nullptr || sources[id].empty() || is_loop[component_of[id]])
        return false;
    const std::uint32_t loop = component_of[sources[id][0].source];
    // Filters after neurons share a phase with those that close the loop.
    return is_loop[loop] && std::ranges::all_of(sources[id], [&](const Dependency& edge) {
               return component_of[edge.source] == loop && graph.operators[edge.source].as<ir::Neurons>() != nullptr;
           });
}

void Dependencies::find_components(const std::vector<std::vector<Dependency>>& edges) {
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t id = 0; id < edges.size(); ++id) {
        for (const Dependency& edge : edges[id]) pairs.emplace_back(id, edge.source);
    }
    const boost::compressed_sparse_row_graph<> reads(boost::edges_are_sorted, pairs.begin(), pairs.end(), edges.size());
    component_of.resize(edges.size());
    // Tarjan's algorithm numbers a component after all that it reaches, which here are those that it reads.
    const auto numbers = boost::make_iterator_property_map(component_of.begin(), get(boost::vertex_index, reads));
    components.assign(boost::strong_components(reads, numbers), {});
    is_loop.assign(components.size(), false);
    for (ir::OperatorId id = 0; id < edges.size(); ++id) {
        components[component_of[id]].push_back(id);
        for (const Dependency& edge : edges[id]) {
            if (component_of[edge.source] == component_of[id]) is_loop[component_of[id]] = true;
        }
    }
}

}  // namespace nefsim::plan
