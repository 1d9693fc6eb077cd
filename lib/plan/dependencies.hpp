#pragma once
#include "plan/machine.hpp"

namespace nefsim::plan {

struct Dependency {
    ir::OperatorId source;
    bool delayed;
    auto operator<=>(const Dependency&) const = default;
};

/// Which operators read which, and the loops that they form, counting delayed reads too. Constants are left out.
struct Dependencies {
    Dependencies(const ir::Graph& graph, const Machine& machine);

    std::vector<std::vector<Dependency>> sources;  // by operator
    std::vector<ir::OperatorId> step_order;

    /// The strongly connected components, each after those that it reads.
    std::vector<std::vector<ir::OperatorId>> components;
    std::vector<std::uint32_t> component_of;  // by operator
    std::vector<bool> is_loop;                // by component

private:
    /// On a GPU a stage of filters takes its steps slowly, while a loop has lanes to spare for them.
    bool filters_one_loop(const ir::Graph& graph, ir::OperatorId id) const;
    void find_components(const std::vector<std::vector<Dependency>>& edges);
};

}  // namespace nefsim::plan
