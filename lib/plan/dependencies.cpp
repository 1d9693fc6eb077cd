#include "plan/dependencies.hpp"

#include <algorithm>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

#include "ir/order.hpp"
#include "ir/visit.hpp"

namespace nefsim::plan {

Dependencies::Dependencies(const Work& work) : sources(work.operator_count()), step_order(ir::step_order(work.graph)) {
    std::vector<std::pair<ir::OperatorId, ir::OperatorId>> joining;
    for (ir::OperatorId id = 0; id < sources.size(); ++id) {
        ir::for_each_term(work.graph.operators[id], [&](const ir::Term& term) {
            const Dependency dependency{work.writers[term.signal], term.delayed};
            if (work.is_steady(dependency.source) || (!sources[id].empty() && sources[id].back() == dependency)) return;
            sources[id].push_back(dependency);
            // A signal that leaves a loop is kept for a whole block.
            if (work.graph.size_of(term.signal) >= work.prices[id].joins_from)
                joining.emplace_back(dependency.source, id);
        });
        std::ranges::sort(sources[id]);
        sources[id].erase(std::unique(sources[id].begin(), sources[id].end()), sources[id].end());
    }
    find_components(sources);
    for (ir::OperatorId id = 0; id < sources.size(); ++id) {
        if (work.prices[id].trails_loop && reads_one_loop(id)) joining.emplace_back(sources[id][0].source, id);
    }

    // An edge back to the writer draws a reader into its loop. The second round takes the readers of such readers.
    auto edges = joining.empty() ? decltype(sources){} : sources;
    for (int round = 0; round < 2 && !joining.empty(); ++round) {
        for (const auto& [writer, reader] : joining) {
            if (is_loop[component_of[writer]]) edges[writer].push_back({reader, true});
        }
        find_components(edges);
    }
}

bool Dependencies::reads_one_loop(ir::OperatorId id) const {
    if (sources[id].empty() || is_loop[component_of[id]]) return false;
    const std::uint32_t loop = component_of[sources[id][0].source];
    return is_loop[loop] &&
           std::ranges::all_of(sources[id], [&](const Dependency& edge) { return component_of[edge.source] == loop; });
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
