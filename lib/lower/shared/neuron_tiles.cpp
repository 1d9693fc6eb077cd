#include "lower/shared/neuron_tiles.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "codegen/calls.hpp"

namespace nefsim::lower {
namespace {

using plan::Driver;
using Ids = std::vector<OperatorId>;

constexpr std::uint32_t max_partial_sums = 56;

const ir::Neurons& neurons_of(const Work& work, OperatorId id) { return *work.graph.operators[id].as<ir::Neurons>(); }

double packs_of(const Work& work, OperatorId id) { return real(work.machine.whole_packs(neurons_of(work, id).count)); }

bool goes_through_memory(const plan::RegionSchedule& region) {
    return region.driver == Driver::lockstep || region.driver == Driver::batched;
}

NeuronsClass covering(const Work& work, const Ids& members) {
    NeuronsClass all;
    for (const OperatorId id : members) {
        const NeuronsClass one = needs_of(neurons_of(work, id));
        all = {std::max(all.dimensions, one.dimensions),
               std::max(all.outputs, one.outputs),
               all.gained || one.gained,
               all.current || one.current,
               all.taps_activity || one.taps_activity,
               all.taps_insides || one.taps_insides};
    }
    return all;
}

/// Each class costs compile time, so ensembles share one unless the zeros that pad them would show.
std::vector<Ids> into_classes(const Work& work, const Ids& members) {
    const NeuronsClass all = covering(work, members);
    double own = 0;
    double shared = 0;
    std::map<NeuronsClass, Ids> similar;
    for (const OperatorId id : members) {
        NeuronsClass needs = needs_of(neurons_of(work, id));
        own += needs.tile_cost() + needs.pack_cost() * packs_of(work, id);
        shared += all.tile_cost() + all.pack_cost() * packs_of(work, id);
        needs.dimensions = std::bit_ceil(needs.dimensions);
        needs.outputs = std::bit_ceil(needs.outputs);
        needs.current = needs.gained = needs.current || needs.gained;
        needs.taps_insides = needs.taps_activity = needs.taps_insides || needs.taps_activity;
        similar[needs].push_back(id);
    }
    if (shared <= 1.06 * own + 300) return {members};
    std::vector<Ids> classes;
    classes.reserve(similar.size());
    for (auto& [needs, ids] : similar) classes.push_back(std::move(ids));
    return classes;
}

/// A tile that streams: threads need even shares, and in a stage it should fit the first cache. The plan may give a
/// loop more threads or fewer later on, so the driver does not count.
std::uint32_t streamed_tile(const Work& work, OperatorId id, const NeuronsClass& kind) {
    const Machine& machine = work.machine;
    const ir::Neurons& neurons = neurons_of(work, id);
    const double even = machine.width * work.region_of(id).cost / (4.0 * machine.groups * kind.pack_cost());
    const double cached = machine.tuning.tile_cache_bytes / machine.bytes(packs_held(neurons, kind));
    const double most = work.is_staged(id) ? std::min(std::max(even, 512.0), std::max(cached, 256.0))
                                           : std::clamp(even, 1024.0, 16384.0);
    const std::uint32_t tiles = divide_up(neurons.count, static_cast<std::uint32_t>(most));
    // Tiles must not share a byte of their bits.
    return round_up(divide_up(neurons.count, tiles), std::max(machine.width, is_among_synapses(neurons) ? 8U : 1));
}

/// Larger tiles spread their overhead and give fewer partial sums; smaller ones pad less and use more of the GPU.
std::uint32_t packs_in_registers(const Work& work, const Ids& members, const NeuronsClass& kind) {
    const Machine& machine = work.machine;
    const plan::RegionSchedule& region = work.region_of(members[0]);
    const bool lockstep = goes_through_memory(region);
    const std::uint32_t registers = packs_held(neurons_of(work, members[0]), kind) * machine.real_bytes / 4;
    const std::uint32_t available = lockstep ? machine.tuning.lockstep_tile_registers : machine.tuning.tile_registers;
    const std::uint32_t most = std::clamp(available / registers, 1U, 8U);
    double own_cost = 0;
    for (const OperatorId id : members) own_cost += kind.pack_cost() * packs_of(work, id);
    const double groups = region.driver == Driver::islands ? std::min(region.islands, machine.groups) : machine.groups;
    double at_full_speed = 8 * groups / machine.crowding;
    if (region.driver == Driver::stages) {
        // Each depth is a launch of its own, and has the whole device.
        std::set<std::uint32_t> depths;
        for (const OperatorId id : members) depths.insert(work.schedule.places[id].phase);
        at_full_speed *= real(depths.size());
    } else {
        at_full_speed *= std::clamp(1.5 * own_cost / region.cost, 0.25, 1.0);
    }

    std::uint32_t best = 1;
    double best_time = INFINITY;
    for (std::uint32_t packs = 1; packs <= most; ++packs) {
        double tasks = 0;
        double parts = 0;
        for (const OperatorId id : members) {
            const double tiles = std::ceil(packs_of(work, id) / packs);
            tasks += tiles;
            parts = std::max(parts, kind.outputs > 0 ? std::min(tiles, 64.0) : 0);
        }
        double time = (kind.tile_cost() + packs * kind.pack_cost()) * std::max(1.0, tasks / at_full_speed);
        time += lockstep ? 700 * std::max(1.0, tasks / (2 * at_full_speed)) + 50 * parts : 15 * parts;
        if (time < best_time) std::tie(best, best_time) = std::pair(packs, time);
    }
    return best;
}

void tile_class(const Work& work, const Ids& members, std::map<OperatorId, NeuronsTiling>& tilings) {
    const NeuronsClass kind = covering(work, members);
    const std::uint32_t width = work.machine.width;
    if (work.machine.tuning.tile_registers == 0) {
        for (const OperatorId id : members) tilings[id] = {streamed_tile(work, id, kind), 1, true, kind};
        return;
    }
    const std::uint32_t packs = packs_in_registers(work, members, kind);
    // In lockstep nothing need stay in registers, so a tile may take a few turns to save partial sums.
    const bool may_stream = goes_through_memory(work.region_of(members[0])) && kind.outputs > 0 && packs <= 2;
    bool streams = false;
    for (const OperatorId id : members) {
        const std::uint32_t tiles = divide_up(neurons_of(work, id).count, packs * width);
        const std::uint32_t turns = may_stream ? std::min(divide_up(tiles, max_partial_sums), 4U) : 1;
        tilings[id] = {turns * packs * width, packs, false, kind};
        streams = streams || turns > 1;
    }
    for (const OperatorId id : members) tilings[id].streams = streams;
}

/// A GPU does better to keep neurons in registers, while it has enough of those.
bool may_bundle(const Work& work, OperatorId id) {
    const Machine& machine = work.machine;
    const NeuronsClass needs = needs_of(neurons_of(work, id));
    const plan::RegionSchedule& region = work.region_of(id);
    const bool is_crowded = goes_through_memory(region) && region.cost > machine.tuning.bundling_cost * machine.teams();
    return neurons_of(work, id).count <= machine.tuning.largest_bundled && neurons_of(work, id).further.empty() &&
           needs == NeuronsClass{needs.dimensions, needs.outputs} && needs.dimensions + needs.outputs <= 8 &&
           (machine.tuning.tile_registers == 0 || region.driver == Driver::batched || is_crowded);
}

/// Takes the ensembles that have enough equals beside them to fill most of a pack. Returns the others.
Ids bundle(const Work& work, const Ids& members, std::map<OperatorId, NeuronsTiling>& tilings) {
    const Machine& machine = work.machine;
    std::map<std::tuple<std::uint32_t, std::uint32_t, Digest>, Ids> equals;
    for (const OperatorId id : members) {
        if (!may_bundle(work, id)) continue;
        equals[{work.schedule.islands[id], work.schedule.places[id].phase, bundle_digest(neurons_of(work, id))}]
            .push_back(id);
    }
    for (const auto& [key, ids] : equals) {
        const bool fills_packs = 4 * ids.size() >= 3 * round_up<std::size_t>(ids.size(), machine.width);
        // In lockstep a few long tasks would hold up their phase.
        const bool is_enough =
            work.region_of(ids[0]).driver != Driver::lockstep || ids.size() >= machine.tuning.fewest_bundled;
        if (!fills_packs || !is_enough) continue;
        const ir::Neurons& neurons = neurons_of(work, ids[0]);
        const NeuronsClass kind = needs_of(neurons);
        const std::uint32_t registers = packs_held(neurons, kind) * machine.real_bytes / 4;
        const std::uint32_t packs = std::clamp(machine.tuning.bundle_registers / registers, 1U, 5U);
        const std::uint32_t tiles = divide_up(neurons.count, machine.tuning.bundle_tile);
        for (const OperatorId id : ids)
            tilings[id] = {round_up(divide_up(neurons.count, tiles), packs), packs, true, kind, true};
    }
    Ids others;
    std::ranges::copy_if(members, std::back_inserter(others), [&](OperatorId id) { return !tilings.contains(id); });
    return others;
}

}  // namespace

Digest bundle_digest(const ir::Neurons& neurons) {
    Digest digest = Digest().add(neurons.count).add(neurons.vector.size).add(neurons.readout_rows());
    return digest.add_all(shared_parameters(neurons));
}

std::vector<double> shared_parameters(const ir::Neurons& neurons) {
    std::vector<double> values;
    for (const ir::DeviceFunction& stage : neurons.stages) {
        for (const ir::NamedValues& parameter : stage.parameters) {
            if (!codegen::is_per_neuron(parameter)) values.push_back(parameter.values->values[0]);
        }
    }
    for (const ir::DeviceFunction& stage : neurons.stages) codegen::append_constants(stage, values);
    return values;
}

NeuronsClass needs_of(const ir::Neurons& neurons) {
    const auto has_inlet = [&](std::size_t port) { return !neurons.inlets.empty() && neurons.inlets[port].size > 0; };
    const bool taps_state = std::ranges::any_of(neurons.states, [](ir::SignalId s) { return s != ir::no_signal; });
    return {neurons.vector.size,
            neurons.readout_rows(),
            !neurons.gained.terms.empty() || has_inlet(0),
            !neurons.current.terms.empty() || has_inlet(1),
            neurons.activity != ir::no_signal,
            taps_state || neurons.total_current != ir::no_signal};
}

std::uint32_t packs_held(const ir::Neurons& neurons, const NeuronsClass& kind) {
    std::size_t packs = (kind.gained ? 2 : 1) + kind.dimensions + kind.outputs;
    for (const ir::DeviceFunction& stage : neurons.stages) {
        packs += stage.state.size() + std::ranges::count_if(stage.parameters, codegen::is_per_neuron);
    }
    return static_cast<std::uint32_t>(packs);
}

std::map<OperatorId, NeuronsTiling> tile_neurons(const Work& work, OperatorIds ids) {
    std::map<std::pair<std::uint32_t, Digest>, Ids> by_model;
    for (const OperatorId id : ids) {
        Digest model;
        for (const ir::DeviceFunction& stage : neurons_of(work, id).stages) model.add(codegen::code_digest(stage));
        by_model[{work.schedule.places[id].region, model}].push_back(id);
    }
    std::map<OperatorId, NeuronsTiling> tilings;
    for (const auto& [key, members] : by_model) {
        const Ids others = bundle(work, members, tilings);
        if (others.empty()) continue;
        for (const Ids& alike : into_classes(work, others)) tile_class(work, alike, tilings);
    }
    return tilings;
}

}  // namespace nefsim::lower
