#include "ir/order.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "ir/visit.hpp"

namespace nefsim::ir {
namespace {

/// For each operator, the writers of its undelayed terms: `sources` from `starts[id]` to `starts[id + 1]`.
struct Dependencies {
    std::vector<std::size_t> starts{0};
    std::vector<OperatorId> sources;
};

Dependencies undelayed_dependencies(const Graph& graph) {
    const auto writer = writers(graph);
    Dependencies found;
    for (const Operator& op : graph.operators) {
        for_each_term(op, [&](const Term& term) {
            if (!term.delayed && writer[term.signal] != no_operator) found.sources.push_back(writer[term.signal]);
        });
        found.starts.push_back(found.sources.size());
    }
    return found;
}

}  // namespace

std::vector<OperatorId> step_order(const Graph& graph) {
    enum class Mark : char { unseen, open, placed };
    const auto [starts, sources] = undelayed_dependencies(graph);
    std::vector<std::size_t> next_source = starts;
    std::vector<Mark> marks(graph.operators.size(), Mark::unseen);
    std::vector<OperatorId> order, path;
    order.reserve(marks.size());

    const auto visit = [&](OperatorId id) {
        if (marks[id] == Mark::open) {
            throw std::logic_error(
                fmt::format("operator {} ({}) is on a cycle without a delay", id, kind_name(graph.operators[id])));
        }
        if (marks[id] == Mark::placed) return;
        marks[id] = Mark::open;
        path.push_back(id);
    };
    for (OperatorId first = 0; first < marks.size(); ++first) {
        visit(first);
        while (!path.empty()) {
            const OperatorId id = path.back();
            if (next_source[id] < starts[id + 1]) {
                visit(sources[next_source[id]++]);
            } else {
                marks[id] = Mark::placed;
                order.push_back(id);
                path.pop_back();
            }
        }
    }
    return order;
}

}  // namespace nefsim::ir
