#pragma once
#include "plan/work.hpp"

namespace nefsim::plan {

struct Dependency {
    ir::OperatorId source;
    bool delayed;
    auto operator<=>(const Dependency&) const = default;
};

/// Which operators read which, and the loops that they form, counting delayed reads too. Steady ones are left out.
struct Dependencies {
    explicit Dependencies(const Work& work);

    std::vector<std::vector<Dependency>> sources;  // by operator
    std::vector<ir::OperatorId> step_order;

    /// The strongly connected components, each after those that it reads.
    std::vector<std::vector<ir::OperatorId>> components;
    std::vector<std::uint32_t> component_of;  // by operator
    std::vector<bool> is_loop;                // by component

private:
    bool reads_one_loop(ir::OperatorId id) const;
    void find_components(const std::vector<std::vector<Dependency>>& edges);
};

/// A phase in lockstep lasts as long as its longest task, however few it has. So this gathers long tasks into as few
/// rounds of all teams as it can, and spreads those over the phases. `members` are a region's, in the order of a step.
void balance_phases(const Work& work, const Dependencies& graph, OperatorIds members, std::vector<Place>& places,
                    std::uint32_t phases);

}  // namespace nefsim::plan
