#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "plan/dependencies.hpp"
#include "plan/make_plan.hpp"

namespace nefsim::plan {
namespace {

/// The block's true length must not shape the plan, or it would change results.
constexpr double nominal_block_steps = 256;

/// For each operator its region. The even ones are stages, and the odd ones run step by step.
using Division = std::vector<std::uint32_t>;

class Scheduler {
public:
    explicit Scheduler(const Work& work) : work_(work), prices_(work.prices), machine_(work.machine), graph_(work) {}

    /// Stages, then the loops that need no other loop, then stages again, and so on.
    Division loops_in_turn() const {
        Division regions(prices_.size());
        for (std::size_t c = 0; c < graph_.components.size(); ++c) {
            std::uint32_t region = 0;
            for (const ir::OperatorId id : graph_.components[c]) {
                for (const Dependency& edge : graph_.sources[id])
                    region = std::max(region, round_up(regions[edge.source], 2));
            }
            for (const ir::OperatorId id : graph_.components[c]) regions[id] = region + (graph_.is_loop[c] ? 1 : 0);
        }
        return regions;
    }

    /// All loops, and whatever lies between them, in one region.
    Division loops_together(Division regions) const {
        std::vector<bool> feeds_loop = graph_.is_loop;
        for (std::size_t c = graph_.components.size(); c-- > 0;) {
            for (const ir::OperatorId id : graph_.components[c]) {
                if (regions[id] > 0) regions[id] = feeds_loop[c] ? 1 : 2;
                if (!feeds_loop[c]) continue;
                for (const Dependency& edge : graph_.sources[id]) feeds_loop[graph_.component_of[edge.source]] = true;
            }
        }
        return regions;
    }

    /// Everything step by step but sources and probes, which suits long chains.
    Division all_together(Division regions) const {
        for (ir::OperatorId id = 0; id < regions.size(); ++id) {
            if (regions[id] == 1) continue;
            regions[id] = prices_[id].sample_bytes ? 2 : graph_.sources[id].empty() ? 0 : 1;
        }
        return regions;
    }

    Schedule schedule(const Division& regions, bool allow_islands = true) const {
        Schedule result;
        result.places.resize(regions.size());
        result.islands.resize(regions.size());
        result.regions.resize(regions.empty() ? 0 : *std::ranges::max_element(regions) + 1);
        std::vector<std::vector<ir::OperatorId>> members(result.regions.size());
        for (ir::OperatorId id = 0; id < regions.size(); ++id) result.places[id].region = regions[id];
        // Stages wait for what they read with a delay too, and so need the order of the components.
        for (const auto& component : graph_.components) {
            if (regions[component[0]] % 2 == 0) members[regions[component[0]]].push_back(component[0]);
        }
        for (const ir::OperatorId id : graph_.step_order) {
            if (regions[id] % 2 == 1) members[regions[id]].push_back(id);
        }
        for (std::size_t r = 0; r < members.size(); ++r) {
            RegionSchedule& region = result.regions[r];
            region.teams =
                machine_.group_teams(std::ranges::any_of(members[r], [&](auto id) { return prices_[id].exchanges; }));
            for (const ir::OperatorId id : members[r]) {
                region.phases = std::max(region.phases, 1 + set_phase(result.places, id));
                region.cost += prices_[id].cost;
                if (prices_[id].is_divisible) region.divisible_cost += prices_[id].cost;
            }
            if (r % 2 == 0) {
                region.step_seconds = stages_seconds(result.places, members[r], region.phases);
            } else {
                choose_driver(result, members[r], region, allow_islands);
            }
            result.step_seconds += region.step_seconds;
        }
        return result;
    }

private:
    std::uint32_t set_phase(std::vector<Place>& places, ir::OperatorId id) const {
        Place& place = places[id];
        for (const Dependency& edge : graph_.sources[id]) {
            const bool waits = places[edge.source].region == place.region && (!edge.delayed || place.region % 2 == 0);
            if (waits) place.phase = std::max(place.phase, places[edge.source].phase + 1);
        }
        return place.phase;
    }

    /// An operator with state takes its steps one after another, however wide the device is.
    double serial_seconds(ir::OperatorId id) const {
        const Price& price = prices_[id];
        const target::Tuning& tuning = machine_.tuning;
        if (price.serial_share == 0) return 0;
        return std::min(price.cost, tuning.serial_cost) / tuning.group_rate + price.serial_share * tuning.step_latency;
    }

    double stages_seconds(const std::vector<Place>& places, const std::vector<ir::OperatorId>& members,
                          std::uint32_t depths) const {
        std::vector<double> shared(depths);
        std::vector<std::map<std::size_t, double>> serial(depths);  // by kind, since each has launches of its own
        for (const ir::OperatorId id : members) {
            const std::uint32_t depth = places[id].phase;
            shared[depth] +=
                prices_[id].cost / machine_.device_rate() + prices_[id].bytes / machine_.bytes_per_second();
            double& longest = serial[depth][work_.graph.operators[id].kind.index()];
            longest = std::max(longest, serial_seconds(id));
        }
        double seconds = depths * machine_.launch_seconds() / nominal_block_steps;
        for (std::uint32_t depth = 0; depth < depths; ++depth) {
            double in_turn = 0;
            for (const auto& [kind, longest] : serial[depth]) in_turn += longest;
            seconds += std::max(shared[depth], in_turn);
        }
        return seconds;
    }

    /// Numbers the parts of a region that have no connection with one another, and returns how many there are.
    std::uint32_t number_islands(std::vector<Place>& places, const std::vector<ir::OperatorId>& members) const {
        constexpr std::uint32_t unnumbered = UINT32_MAX;
        const auto root = [&](ir::OperatorId id) {
            while (parents_[id] != id) id = parents_[id] = parents_[parents_[id]];
            return id;
        };
        parents_.resize(places.size());
        for (const ir::OperatorId id : members) parents_[id] = id;
        for (const ir::OperatorId id : members) {
            places[id].island = unnumbered;
            for (const Dependency& edge : graph_.sources[id]) {
                if (places[edge.source].region != places[id].region) continue;
                const ir::OperatorId other = root(edge.source);
                parents_[root(id)] = other;
            }
        }
        std::uint32_t count = 0;
        for (const ir::OperatorId id : members) {
            std::uint32_t& number = places[root(id)].island;
            if (number == unnumbered) number = count++;
            places[id].island = number;
        }
        return count;
    }

    double islands_seconds(const std::vector<Place>& places, const std::vector<ir::OperatorId>& members,
                           const RegionSchedule& region) const {
        std::vector<Price> islands(region.islands);
        for (const ir::OperatorId id : members) {
            islands[places[id].island].cost += prices_[id].cost;
            islands[places[id].island].bytes += prices_[id].bytes + prices_[id].array_bytes;
        }
        double slowest = region.cost / machine_.device_rate();
        for (const Price& island : islands) {
            const double uncached = std::max(island.bytes - machine_.tuning.group_cache_bytes, 0.0);
            const double seconds =
                std::max(island.cost / machine_.tuning.group_rate, uncached / machine_.tuning.group_bytes_per_second);
            slowest = std::max(slowest, seconds * machine_.tuning.max_teams / region.teams);
        }
        return region.phases * machine_.tuning.local_phase_seconds + slowest;
    }

    double lockstep_seconds(const RegionSchedule& region, double bytes) const {
        const double uncached = std::max(bytes - machine_.groups * machine_.tuning.group_cache_bytes, 0.0);
        return region.phases * machine_.grid_phase_seconds() +
               std::max(region.cost / machine_.device_rate(), uncached / machine_.bytes_per_second());
    }

    /// A launch serves all runs of the batch, of which only so many have a share of the device at one time.
    double batched_seconds(const RegionSchedule& region, double bytes, double shared_bytes) const {
        constexpr double launches_a_phase = 2, runs_sharing = 6;
        const double turns = machine_.batch / machine_.shares();
        bytes -= shared_bytes * (1 - 1 / std::min<double>(runs_sharing, machine_.batch));
        return region.phases * launches_a_phase * machine_.launch_seconds() / std::max(turns, 1.0) +
               std::max(region.cost / machine_.device_rate() / machine_.tuning.batch_gain,
                        bytes / machine_.bytes_per_second());
    }

    void choose_driver(Schedule& schedule, const std::vector<ir::OperatorId>& members, RegionSchedule& region,
                       bool allow_islands) const {
        region.islands = number_islands(schedule.places, members);
        double bytes = 0, shared_bytes = 0, sharing_seconds = 0;
        for (const ir::OperatorId id : members) {
            schedule.islands[id] = schedule.places[id].island;
            bytes += prices_[id].bytes + prices_[id].array_bytes;
            shared_bytes += prices_[id].shared_bytes;
            sharing_seconds = std::max(sharing_seconds, prices_[id].sharing_seconds);
        }
        const auto consider = [&](Driver driver, double seconds) {
            if (seconds <= region.step_seconds)
                std::tie(region.driver, region.step_seconds) = std::pair(driver, seconds);
        };
        region.step_seconds = INFINITY;
        consider(Driver::lockstep, lockstep_seconds(region, bytes) + sharing_seconds);
        if (allow_islands) consider(Driver::islands, islands_seconds(schedule.places, members, region));
        if (allow_islands && machine_.batch > 1)
            consider(Driver::batched, batched_seconds(region, bytes, shared_bytes));
        if (region.driver == Driver::islands) return;
        if (machine_.tuning.round_cost > 0 && region.cost > machine_.tuning.bundling_cost * machine_.teams())
            balance_phases(work_, graph_, members, schedule.places, region.phases);
        region.islands = 1;
        for (const ir::OperatorId id : members) schedule.places[id].island = 0;
    }

    const Work& work_;
    const std::vector<Price>& prices_;
    const Machine& machine_;
    Dependencies graph_;
    mutable std::vector<ir::OperatorId> parents_;
};

}  // namespace

Schedule make_schedule(const Work& work, Mode mode) {
    const Scheduler scheduler(work);
    if (takes_turns_with_host(work)) {
        return scheduler.schedule(regions_between_host_turns(work), mode != Mode::plain);
    }
    if (mode == Mode::plain) return scheduler.schedule(Division(work.operator_count(), 1), false);

    const Division in_turn = scheduler.loops_in_turn();
    const Division together = scheduler.loops_together(in_turn);
    Schedule best = scheduler.schedule(in_turn);
    // The estimates are rough, and stages are the safer bet.
    const auto consider = [&](const Division& regions, double needed_gain) {
        Schedule other = scheduler.schedule(regions);
        if (other.step_seconds * needed_gain < best.step_seconds) best = std::move(other);
    };
    if (together != in_turn) consider(together, 1.05);
    consider(scheduler.all_together(together), 1.5);
    return best;
}

}  // namespace nefsim::plan
