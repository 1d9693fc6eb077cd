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

}  // namespace nefsim::plan
