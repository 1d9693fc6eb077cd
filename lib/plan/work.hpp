// The planner's working copy of a graph, with what it has decided so far.
#pragma once
#include <utility>

#include "expr/lowered.hpp"
#include "plan/machine.hpp"
#include "plan/state_map.hpp"

namespace nefsim::plan {

enum class Driver {
    stages,    // no loop: each operator runs a whole block before its readers start
    islands,   // each loop has one work-group to itself
    lockstep,  // all work-groups share each phase of each step
};

/// Where and when an operator runs. Among stages, the phase is the depth.
struct Place {
    std::uint32_t region = 0;
    std::uint32_t island = 0;
    std::uint32_t phase = 0;
    auto operator<=>(const Place&) const = default;
};

struct RegionSchedule {
    Driver driver = Driver::stages;
    std::uint32_t phases = 0;
    std::uint32_t islands = 1;
    double cost = 0;
    double step_seconds = 0;
};

struct Schedule {
    std::vector<Place> places;  // by operator
    std::vector<RegionSchedule> regions;
    double step_seconds = 0;
};

/// What the code of a class of ensembles provides for. Each member may need less.
struct NeuronsClass {
    std::uint32_t dimensions = 0, outputs = 0;
    bool gained = false, current = false, taps_activity = false, taps_insides = false;
    auto operator<=>(const NeuronsClass&) const = default;
};

/// How an operator is cut into tasks. Tasks that each have a part of a sum write their parts one after another into
/// the operator's output, and the readers add them up.
struct Tiling {
    std::uint32_t rows = 0;     // neurons, or rows of a matrix
    std::uint32_t columns = 0;  // of a matrix
    std::uint32_t packs = 1;    // handled at once
    bool by_rows = false;       // a matrix: packs run along its rows
    bool in_quads = false;      // a matrix: each lane reads four columns at once
    bool streams = false;       // neurons: the tile does not fit in registers
    NeuronsClass neurons;
};

struct Notes {
    Tiling tiling;
    double spike_height = 0;  // above 0 if a product's input signal holds only whole numbers of such spikes
    double fixed_unit = 0;    // above 0 if a sparse product writes, or a sum or filter reads, sums in fixed point
    std::shared_ptr<const expr::Lowered> expression;
    expr::ProgramPtr host_terms;  // the terms of t that the host computes for an expression
};

struct Work {
    ir::Graph graph;
    Machine machine;
    std::vector<Notes> notes;  // by operator
    Schedule schedule;
    std::vector<PartialSum> partial_sums;

    const RegionSchedule& region_of(ir::OperatorId id) const { return schedule.regions[schedule.places[id].region]; }
    bool is_staged(ir::OperatorId id) const { return region_of(id).driver == Driver::stages; }
    ir::OperatorId operator_count() const { return static_cast<ir::OperatorId>(graph.operators.size()); }

    /// Adds a Sum and returns the input that reads it. References to operators do not survive this.
    ir::Input add_sum(ir::Input input, ir::MemberId member) {
        const ir::SignalId output = graph.add_sum(std::move(input), member);
        notes.emplace_back();
        return graph.whole(output);
    }
};

}  // namespace nefsim::plan
