#pragma once
#include <array>
#include <cstring>

#include "plan/arena_builder.hpp"
#include "plan/details.hpp"
#include "plan/signal_layout.hpp"

namespace nefsim::plan {

/// What one team does in one go.
struct Task {
    std::array<std::uint32_t, rows::ROW_WORDS> row{};
    double cost = 0;
    bool can_be_held = false;  // in the registers of a GPU's team, for a whole block

    std::uint32_t form() const { return row[rows::FORM_WORD]; }
};

/// Collects the tasks of operators, and the contents of the arenas that they refer to.
class Emitter {
public:
    Emitter(const Work& work, const SignalLayout& layout, Plan& plan, Details& details);

    const Work& work;
    const Machine& machine;
    const SignalLayout& layout;
    Plan& plan;
    Details& details;
    ArenaBuilder constants, tables, state;
    ArenaBuilder feed, probes;                             // only their sizes are used
    std::vector<Task> tasks;                               // since the caller last took them
    std::map<std::uint32_t, std::uint32_t> stage_kernels;  // by form

    template <class Row>
    void add_task(const Row& row, double cost) {
        static_assert(sizeof row < sizeof(Task::row));
        tasks.push_back({{}, cost});
        std::memcpy(tasks.back().row.data(), &row, sizeof row);
    }

    /// The first element of a contiguous input.
    std::uint32_t ref(const ir::Input& input) const {
        return layout.ref(input.terms[0].signal, input.terms[0].from, input.terms[0].delayed);
    }
    /// What the operator reports for a value that is not finite.
    std::uint32_t fault(ir::OperatorId id) const;
    /// Says what the word below `fault(id)` means.
    void explain_fault(ir::OperatorId id, const char* found, const char* remedy);

    /// For `gather_packs`.
    rows::Gather gather(const ir::Input& input) { return gather(input, input.size >= machine.width); }
    /// For `add_entries`, which does not look at runs.
    rows::Gather gather_singly(const ir::Input& input) { return gather(input, false); }

    /// For `gather_packs`, from terms of one value each. Those of a value are added in their order, and as runs where
    /// all values have theirs side by side.
    rows::Gather gather_in_order(const ir::Input& input);

    /// Room for `count` reals, starting at a whole pack. `layout` is called later, so it must own what it uses.
    rows::Base add_fixed(std::uint64_t count, WeightBuffers::Layout layout, const Origin& origin = {});
    rows::Base add_learned(std::uint64_t count, WeightBuffers::Layout layout);
    /// All values of an array, in their order.
    rows::Base add_fixed(const ir::Weights& weights);

    void keep_state(const PackedState& piece);

private:
    rows::Gather gather(const ir::Input& input, bool with_runs);

    std::vector<std::uint32_t> places_;  // of each operator in the step
};

}  // namespace nefsim::plan
