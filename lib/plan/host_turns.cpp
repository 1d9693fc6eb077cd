// Makes room in a step for what the host computes.
#include <algorithm>
#include <set>

#include "ir/order.hpp"
#include "ir/visit.hpp"
#include "plan/make_plan.hpp"

namespace nefsim::plan {
namespace {

/// An order of the step that has the turns in their order, unless one needs a later one's output.
std::vector<ir::OperatorId> order_by_turns(const Work& work) {
    std::vector<ir::OperatorId> order = ir::step_order(work.graph);
    std::vector<std::uint32_t> last_turn(order.size());  // among those that lead to an operator
    for (const ir::OperatorId id : order) {
        last_turn[id] = work.prices[id].host_turn.value_or(0);
        ir::for_each_term(work.graph.operators[id], [&](const ir::Term& term) {
            if (!term.delayed) last_turn[id] = std::max(last_turn[id], last_turn[work.writers[term.signal]]);
        });
    }
    std::ranges::stable_sort(order, {}, [&](ir::OperatorId id) { return last_turn[id]; });
    return order;
}

/// Whether a GPU has so much to do that it should start on a step while the host is called, at the price of a region.
bool starts_before_host(const Work& work) {
    constexpr double least_launches = 8;
    const Machine& machine = work.machine;
    double seconds = 0;
    for (const Price& price : work.prices)
        seconds += price.cost / machine.device_rate() + (price.bytes + price.array_bytes) / machine.bytes_per_second();
    return machine.tuning.lanes > 1 && seconds > least_launches * machine.launch_seconds();
}

/// Than with a launch and a wait for each region.
bool is_faster_in_one_group(const Work& work) {
    const Machine& machine = work.machine;
    constexpr double launches_a_wait = 4;
    double alone = 0, launched = work.schedule.step_seconds;
    for (const RegionSchedule& region : work.schedule.regions) {
        alone += region.cost / machine.tuning.group_rate;
        if (region.phases > 0) launched += launches_a_wait * machine.launch_seconds();
    }
    double uncached = -machine.tuning.group_cache_bytes;
    for (const Price& price : work.prices) uncached += price.bytes + price.array_bytes;
    return std::max(alone, uncached / machine.tuning.group_bytes_per_second) < launched;
}

}  // namespace

bool takes_turns_with_host(const Work& work) {
    return std::ranges::any_of(work.prices, [](const Price& price) { return price.host_turn.has_value(); });
}

bool can_be_served(const Work& work) {
    const target::Tuning& tuning = work.machine.tuning;
    return tuning.lanes == 1 && tuning.thread_phase_seconds > 0 && is_faster_in_one_group(work);
}

bool meets_host(const Work& work) {
    const target::Tuning& tuning = work.machine.tuning;
    std::set<std::uint32_t> teams;
    for (const RegionSchedule& region : work.schedule.regions) {
        if (region.phases > 0) teams.insert(region.teams);
    }
    return tuning.lanes > 1 && tuning.host_polls > 0 && teams.size() == 1 && takes_turns_with_host(work) &&
           is_faster_in_one_group(work);
}

std::vector<std::uint32_t> regions_between_host_turns(const Work& work) {
    std::vector<std::uint32_t> regions(work.operator_count(), 1);
    std::uint32_t of_last_turn = starts_before_host(work) ? 3 : 1;
    const std::uint32_t of_first_turn = of_last_turn;
    for (const ir::OperatorId id : order_by_turns(work)) {
        const bool is_turn = work.prices[id].host_turn.has_value();
        const std::uint32_t gap = is_turn ? 2 : 0;
        ir::for_each_term(work.graph.operators[id], [&](const ir::Term& term) {
            if (term.delayed) return;
            regions[id] =
                std::max({regions[id], regions[work.writers[term.signal]] + gap, is_turn ? of_first_turn + gap : 0});
        });
        if (is_turn) of_last_turn = regions[id] = std::max(regions[id], of_last_turn);
    }
    const std::uint32_t last = *std::ranges::max_element(regions);
    for (std::size_t id = 0; id < regions.size(); ++id) {
        if (work.prices[id].sample_bytes) regions[id] = last;
    }
    return regions;
}

}  // namespace nefsim::plan
