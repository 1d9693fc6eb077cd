#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "plan/bodies/bodies.hpp"
#include "plan/cost.hpp"
#include "plan/tiling.hpp"

namespace nefsim::plan {
namespace {

using Ids = std::vector<ir::OperatorId>;

constexpr std::uint32_t max_partial_sums = 56;

const ir::Neurons& neurons_of(const Work& work, ir::OperatorId id) {
    return *work.graph.operators[id].as<ir::Neurons>();
}

double packs_of(const Work& work, ir::OperatorId id) {
    return static_cast<double>(work.machine.packs(neurons_of(work, id).count));
}

NeuronsClass covering(const Work& work, const Ids& members) {
    NeuronsClass all;
    for (const ir::OperatorId id : members) {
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
    for (const ir::OperatorId id : members) {
        NeuronsClass needs = needs_of(neurons_of(work, id));
        own += tile_cost(needs) + pack_cost(needs) * packs_of(work, id);
        shared += tile_cost(all) + pack_cost(all) * packs_of(work, id);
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

/// A CPU's tile is streamed: in a stage it should fit the first cache, and in lockstep the threads need even shares.
std::uint32_t cpu_tile(const Work& work, ir::OperatorId id, const NeuronsClass& kind) {
    const Machine& machine = work.machine;
    const RegionSchedule& region = work.region_of(id);
    const ir::Neurons& neurons = neurons_of(work, id);
    double most = machine.width * region.cost / (4.0 * machine.groups() * pack_cost(kind));
    if (region.driver == Driver::islands) most = neurons.count;
    if (region.driver == Driver::stages)
        most = std::min(most, 24576.0 / (packs_held(neurons, kind) * machine.real_bytes));
    return even_part(neurons.count, static_cast<std::uint32_t>(std::clamp(most, 256.0, 1e9)), machine.width);
}

/// Larger tiles spread their overhead and give fewer partial sums; smaller ones pad less and use more of the GPU.
std::uint32_t gpu_packs(const Work& work, const Ids& members, const NeuronsClass& kind) {
    const Machine& machine = work.machine;
    const RegionSchedule& region = work.region_of(members[0]);
    const bool lockstep = region.driver == Driver::lockstep;
    const std::uint32_t registers = packs_held(neurons_of(work, members[0]), kind) * machine.real_bytes / 4;
    const std::uint32_t most = std::clamp((lockstep ? 72 : 104) / registers, 1U, 8U);
    double own_cost = 0;
    for (const ir::OperatorId id : members) own_cost += pack_cost(kind) * packs_of(work, id);
    const double groups =
        region.driver == Driver::islands ? std::min(region.islands, machine.groups()) : machine.groups();
    const double at_full_speed = 8 * groups * std::clamp(1.5 * own_cost / region.cost, 0.25, 1.0) / machine.crowding;

    std::uint32_t best = 1;
    double best_time = INFINITY;
    for (std::uint32_t packs = 1; packs <= most; ++packs) {
        double tasks = 0;
        double parts = 0;
        for (const ir::OperatorId id : members) {
            const double tiles = std::ceil(packs_of(work, id) / packs);
            tasks += tiles;
            parts = std::max(parts, kind.outputs > 0 ? std::min(tiles, 64.0) : 0);
        }
        double time = (tile_cost(kind) + packs * pack_cost(kind)) * std::max(1.0, tasks / at_full_speed);
        time += lockstep ? 700 * std::max(1.0, tasks / (2 * at_full_speed)) + 50 * parts : 15 * parts;
        if (time < best_time) std::tie(best, best_time) = std::pair(packs, time);
    }
    return best;
}

void tile_class(Work& work, const Ids& members) {
    const NeuronsClass kind = covering(work, members);
    const std::uint32_t width = work.machine.width;
    if (work.machine.is_cpu()) {
        for (const ir::OperatorId id : members) {
            work.notes[id].tiling = {.rows = cpu_tile(work, id, kind), .streams = true, .neurons = kind};
        }
        return;
    }
    const std::uint32_t packs = gpu_packs(work, members, kind);
    // In lockstep nothing need stay in registers, so a tile may take a few turns to save partial sums.
    const bool may_stream = work.region_of(members[0]).driver == Driver::lockstep && kind.outputs > 0 && packs <= 2;
    bool streams = false;
    for (const ir::OperatorId id : members) {
        const std::uint32_t tiles = divide_up(neurons_of(work, id).count, packs * width);
        const std::uint32_t turns = may_stream ? std::min(divide_up(tiles, max_partial_sums), 4U) : 1;
        work.notes[id].tiling = {.rows = turns * packs * width, .packs = packs, .neurons = kind};
        streams = streams || turns > 1;
    }
    for (const ir::OperatorId id : members) work.notes[id].tiling.streams = streams;
}

}  // namespace

Digest model_digest(const ir::Neurons& neurons) {
    Digest digest;
    for (const types::DeviceFunction& stage : neurons.stages) digest.add(code_digest(stage));
    return digest;
}

std::uint32_t packs_held(const ir::Neurons& neurons, const NeuronsClass& kind) {
    std::size_t packs = (kind.gained ? 2 : 1) + kind.dimensions + kind.outputs;
    for (const types::DeviceFunction& stage : neurons.stages) {
        packs += stage.state.size() + std::ranges::count_if(stage.parameters, is_per_neuron);
    }
    return static_cast<std::uint32_t>(packs);
}

void tile_neurons(Work& work) {
    std::map<std::pair<std::uint32_t, Digest>, Ids> by_model;
    for (ir::OperatorId id = 0; id < work.operator_count(); ++id) {
        if (const auto* neurons = work.graph.operators[id].as<ir::Neurons>()) {
            by_model[{work.schedule.places[id].region, model_digest(*neurons)}].push_back(id);
        }
    }
    for (const auto& [key, members] : by_model) {
        for (const Ids& ids : into_classes(work, members)) tile_class(work, ids);
    }
}

}  // namespace nefsim::plan
