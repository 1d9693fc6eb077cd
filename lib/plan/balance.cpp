#include <algorithm>
#include <cmath>
#include <ranges>

#include "plan/dependencies.hpp"

namespace nefsim::plan {
namespace {

struct Window {
    ir::OperatorId id;
    std::uint32_t earliest, latest;
};

/// Puts whatever waits for an operator that fills gaps as late as it can be, and returns the room that this leaves
/// the last such operator of each chain.
std::vector<Window> make_room(const Work& work, const Dependencies& graph, OperatorIds members,
                              std::vector<Place>& places, std::uint32_t phases) {
    const auto for_each_source = [&](ir::OperatorId id, auto visit) {
        for (const Dependency& edge : graph.sources[id]) {
            if (!edge.delayed && places[edge.source].region == places[id].region) visit(edge.source);
        }
    };
    std::vector<std::uint32_t> latest(places.size(), phases - 1);
    std::vector<bool> is_awaited(places.size()), is_late(places.size());
    for (const ir::OperatorId id : std::views::reverse(members)) {
        for_each_source(id, [&](ir::OperatorId source) {
            latest[source] = std::min(latest[source], latest[id] - 1);
            is_awaited[source] = is_awaited[source] || is_awaited[id] || work.prices[id].fills_gaps;
        });
    }
    std::vector<Window> windows;
    for (const ir::OperatorId id : members) {
        for_each_source(id, [&](ir::OperatorId source) { is_late[id] = is_late[id] || is_late[source]; });
        if (is_late[id]) places[id].phase = latest[id];
        if (!work.prices[id].fills_gaps || is_awaited[id]) continue;
        windows.push_back({id, places[id].phase, latest[id]});
        is_late[id] = true;
    }
    return windows;
}

}  // namespace

void balance_phases(const Work& work, const Dependencies& graph, OperatorIds members, std::vector<Place>& places,
                    std::uint32_t phases) {
    std::vector<Window> windows = make_room(work, graph, members, places, phases);
    std::ranges::stable_sort(windows, {},
                             [](const Window& window) { return std::pair(window.latest, ~window.earliest); });
    const double round = work.machine.tuning.round_cost * work.machine.teams();
    std::vector<double> loads(phases), rounds(phases);
    for (const auto& [id, earliest, latest] : windows) {
        const double cost = work.prices[id].cost;
        // A round that has room, or else a new one where there are fewest.
        const auto rank = [&](std::uint32_t phase) {
            return std::tuple(loads[phase] + cost > rounds[phase] * round, rounds[phase], ~phase);
        };
        const std::uint32_t phase = std::ranges::min(std::views::iota(earliest, latest + 1), {}, rank);
        places[id].phase = phase;
        loads[phase] += cost;
        rounds[phase] = std::ceil(loads[phase] / round);
    }
}

}  // namespace nefsim::plan
