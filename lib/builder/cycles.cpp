#include "builder/cycles.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "builder/terms.hpp"

namespace nefsim::builder {
namespace {

using model::Connection;
using model::Description;
using model::End;

struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    std::size_t connection = 0;
};

/// Drops the edges that no cycle leads to, by peeling off the vertices that nothing enters.
void keep_downstream_of_cycles(std::vector<Edge>& edges, std::size_t vertices) {
    std::ranges::stable_sort(edges, {}, &Edge::from);
    std::vector<std::size_t> entering(vertices);
    for (const Edge& edge : edges) ++entering[edge.to];
    std::vector<std::size_t> ready;
    for (std::size_t vertex = 0; vertex < vertices; ++vertex) {
        if (entering[vertex] == 0) ready.push_back(vertex);
    }
    while (!ready.empty()) {
        const std::size_t vertex = ready.back();
        ready.pop_back();
        for (const Edge& edge : std::ranges::equal_range(edges, vertex, {}, &Edge::from)) {
            if (--entering[edge.to] == 0) ready.push_back(edge.to);
        }
    }
    std::erase_if(edges, [&](const Edge& edge) { return entering[edge.from] == 0; });
}

void keep_between_cycles(std::vector<Edge>& edges, std::size_t vertices) {
    for (int direction = 0; direction < 2; ++direction) {
        keep_downstream_of_cycles(edges, vertices);
        for (Edge& edge : edges) std::swap(edge.from, edge.to);
    }
}

std::size_t count_members(const Description& description) {
    return description.nodes.size() + description.ensembles.size();
}

std::size_t member_vertex(const Description& description, const End& end) {
    return end.kind == End::Kind::node ? end.index : description.nodes.size() + end.index;
}

/// The connections that deliver within the step, as edges between whole nodes and ensembles.
std::vector<Edge> instant_edges(const Description& description, const std::set<std::size_t>& also_instant) {
    std::vector<Edge> edges;
    for (std::size_t i = 0; i < description.connections.size(); ++i) {
        const Connection& connection = description.connections[i];
        const bool is_delayed = connection.delay_steps > 0 && !also_instant.contains(i);
        if (connection.synapse || is_delayed || connection.post.kind == End::Kind::rule) continue;
        edges.push_back({member_vertex(description, connection.pre), member_vertex(description, connection.post), i});
    }
    return edges;
}

NodeCuts cut_at_slices(const Description& description, const std::vector<Edge>& edges) {
    NodeCuts cuts;
    for (const Edge& edge : edges) {
        const Connection& connection = description.connections[edge.connection];
        for (const End* end : {&connection.pre, &connection.post}) {
            if (end->kind != End::Kind::node) continue;
            const model::Node& node = description.nodes[end->index];
            if (node.kind != model::Node::Kind::pass_through) continue;
            std::vector<std::uint32_t>& bounds = cuts[end->index];
            if (bounds.empty()) bounds = {0, static_cast<std::uint32_t>(node.size_out)};
            for (const ir::Term& run : read_slice(0, end->slice).terms) {
                bounds.insert(bounds.end(), {run.from, run.from + run.count});
            }
        }
    }
    for (auto& [node, bounds] : cuts) {
        std::ranges::sort(bounds);
        bounds.erase(std::ranges::unique(bounds).begin(), bounds.end());
    }
    std::erase_if(cuts, [](const auto& cut) { return cut.second.size() == 2; });
    return cuts;
}

/// The same graph with a vertex for each part of a cut node, and one for each connection.
class PartGraph {
public:
    PartGraph(const Description& description, const NodeCuts& cuts, const std::vector<Edge>& whole_edges)
        : vertices(count_members(description)), description_(description), cuts_(cuts) {
        for (const auto& [node, bounds] : cuts) first_parts_[node] = std::exchange(vertices, vertices + bounds.size());
        for (const Edge& edge : whole_edges) {
            const Connection& connection = description.connections[edge.connection];
            const std::size_t middle = vertices++;
            for (const std::size_t part : parts_of(connection.pre)) edges.push_back({part, middle, edge.connection});
            for (const std::size_t part : parts_of(connection.post)) edges.push_back({middle, part, edge.connection});
        }
    }

    std::size_t vertices;
    std::vector<Edge> edges;

private:
    std::vector<std::size_t> parts_of(const End& end) const {
        const auto cut = end.kind == End::Kind::node ? cuts_.find(end.index) : cuts_.end();
        if (cut == cuts_.end()) return {member_vertex(description_, end)};
        const std::vector<std::uint32_t>& bounds = cut->second;
        std::vector<std::size_t> parts;
        for (const ir::Term& run : read_slice(0, end.slice).terms) {
            auto part = static_cast<std::size_t>(std::ranges::lower_bound(bounds, run.from) - bounds.begin());
            for (; bounds[part] < run.from + run.count; ++part) parts.push_back(first_parts_.at(end.index) + part);
        }
        return parts;
    }

    const Description& description_;
    const NodeCuts& cuts_;
    std::map<std::size_t, std::size_t> first_parts_;
};

/// The connections of one cycle, in order. Some edge leaves every vertex that one enters.
std::vector<std::size_t> walk_cycle(const PartGraph& graph) {
    std::vector<const Edge*> leaving(graph.vertices);
    for (const Edge& edge : graph.edges) leaving[edge.from] = &edge;
    std::vector<bool> seen(graph.vertices);
    std::size_t start = graph.edges.front().from;
    for (; !seen[start]; start = leaving[start]->to) seen[start] = true;
    std::vector<std::size_t> cycle;
    std::size_t vertex = start;
    do {
        cycle.push_back(leaving[vertex]->connection);
        vertex = leaving[leaving[vertex]->to]->to;  // each connection is two edges
    } while (vertex != start);
    std::ranges::rotate(cycle, std::ranges::min_element(cycle));
    return cycle;
}

Error cycle_error(const Description& description, const std::vector<std::size_t>& cycle) {
    const Connection& first = description.connections[cycle.front()];
    std::string path = description.name_of(first.pre);
    for (const std::size_t index : cycle) path += " -> " + description.name_of(description.connections[index].post);
    const bool has_delays =
        std::ranges::any_of(cycle, [&](std::size_t i) { return bool(description.connections[i].delays); });
    // The user can only mend a connection of the model's own, and those of prebuilt networks come first.
    return {
        description.connections[std::ranges::max(cycle)].where,
        fmt::format(
            "the connections {} form a cycle without a synapse\n"
            "each of them needs the value of the one before within the same step\n"
            "give one a synapse; \"synapse\": 0 delays by one step without filtering{}",
            path,
            has_delays ? "\nor make every delay at least one step; for a distribution its lower bound decides" : "")};
}

}  // namespace

NodeCuts cut_cycles(const Description& description, const std::set<std::size_t>& also_instant) {
    std::vector<Edge> edges = instant_edges(description, also_instant);
    keep_between_cycles(edges, count_members(description));
    if (edges.empty()) return {};
    NodeCuts cuts = cut_at_slices(description, edges);
    PartGraph graph(description, cuts, edges);
    keep_between_cycles(graph.edges, graph.vertices);
    if (!graph.edges.empty()) throw cycle_error(description, walk_cycle(graph));
    return cuts;
}

}  // namespace nefsim::builder
