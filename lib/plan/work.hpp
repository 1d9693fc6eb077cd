// The planner's working copy of a graph, with what it has decided so far.
#pragma once
#include "plan/lowering.hpp"
#include "plan/weights.hpp"
#include "support/rounding.hpp"
#include "target/machine.hpp"

namespace nefsim::plan {

using target::Machine;

enum class Driver {
    stages,    // no loop: each operator runs a whole block before its readers start
    islands,   // each loop has one work-group to itself
    lockstep,  // all work-groups share each phase of each step
    batched,   // the runs of a sweep take each step together, with a launch for each group of operators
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
    std::uint32_t teams = 1;  // the most in a work-group
    double cost = 0, divisible_cost = 0;
    double step_seconds = 0;
};

struct Schedule {
    std::vector<Place> places;           // by operator
    std::vector<std::uint32_t> islands;  // by operator, as they would be whatever the driver is
    std::vector<RegionSchedule> regions;
    double step_seconds = 0;
};

/// Planning only adds operators and signals, so those of the graph that it was given keep their numbers.
struct Work {
    ir::Graph graph;  // with stand-ins for its weights
    Contents contents;
    Machine machine;
    Lowerings lowerings;

    std::vector<ir::OperatorId> writers;  // by signal, as of `assess`
    std::vector<Price> prices;            // by operator, likewise; with inputs and outputs
    Schedule schedule;
    std::vector<ir::Operator> added;  // held back until `legalize` has returned, since adding one moves the others

    Lowering& lowering_of(ir::OperatorId id) const { return *lowerings[graph.operators[id].kind.index()]; }
    const RegionSchedule& region_of(ir::OperatorId id) const { return schedule.regions[schedule.places[id].region]; }
    bool is_staged(ir::OperatorId id) const { return region_of(id).driver == Driver::stages; }
    bool is_steady(ir::OperatorId id) const { return prices[id].steady_values != nullptr; }
    ir::OperatorId operator_count() const { return static_cast<ir::OperatorId>(graph.operators.size()); }
    /// The room that a signal takes, in reals.
    std::uint64_t reals_of(ir::SignalId signal) const;

    /// Adds an operator that adds up `input` for the operator `reader`, and returns the input that reads it.
    ir::Input add_sum(ir::Input input, ir::OperatorId reader);

    /// Has every operator legalised, the new ones too.
    void legalize();
    /// Prices every operator.
    void assess();
};

/// Where one lane would add up more than `Tuning::deepest_sum` terms of an operator's input, deals them among several
/// partial sums, which different lanes compute.
void limit_depth(Work& work, ir::OperatorId reader, ir::Input& input);

/// Operators of one form that run at the same time.
struct Group {
    Place place;
    std::uint32_t form = 0;
    std::vector<ir::OperatorId> operators;
};

/// The groups in the order of their places; their forms are added to `forms`. Operators with nothing to run are in
/// none.
std::vector<Group> make_groups(const Work& work, std::vector<Form>& forms);

}  // namespace nefsim::plan
