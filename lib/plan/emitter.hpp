#pragma once
#include <array>

#include "ir/terms.hpp"
#include "plan/arena_builder.hpp"
#include "plan/details.hpp"
#include "plan/rows.hpp"
#include "plan/signal_layout.hpp"

namespace nefsim::plan {

/// What one team does in one go.
struct Task {
    std::array<std::uint32_t, rows::ROW_WORDS> row{};
    double cost = 0;
    bool can_be_held = false;  // in the registers of a GPU's team, for a whole block

    std::uint32_t form() const { return row[0]; }
};

/// Cuts ranges out of an input.
class Slicer {
public:
    explicit Slicer(ir::Input input) : definition_(std::move(input)) {}

    ir::Input slice(std::uint32_t first, std::uint32_t count) const;

private:
    ir::Definition definition_;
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
    ArenaBuilder feed, probes;  // only their sizes are used
    std::vector<Task> tasks;    // since the caller last took them

    template <class Row>
    void add_task(const Row& row, double cost) {
        static_assert(sizeof row <= sizeof(Task::row));
        tasks.push_back({{}, cost});
        std::memcpy(tasks.back().row.data(), &row, sizeof row);
    }

    /// The first element of a contiguous input.
    std::uint32_t ref(const ir::Input& input) const {
        return layout.ref(input.terms[0].signal, input.terms[0].from, input.terms[0].delayed);
    }
    std::uint32_t fault(ir::OperatorId id) const { return faults_[id]; }

    /// For `gather_packs`.
    rows::Gather gather(const ir::Input& input) { return gather(input, input.size >= machine.width); }
    /// For `add_entries`, which does not look at runs.
    rows::Gather gather_singly(const ir::Input& input) { return gather(input, false); }

    /// An Entry of kernels/common/gather.cl is a ref and a weight, each as wide as a real.
    std::uint32_t entry_words() const { return machine.real_bytes / 2; }
    static void write_entry(std::byte* entries, std::size_t real_bytes, std::size_t index, std::uint32_t ref,
                            double weight);

    /// Room for reals that `fill` writes later, starting at a whole pack.
    std::uint32_t reserve_reals(ArenaBuilder& arena, std::size_t count, std::function<void(Reals)> fill) const;

private:
    rows::Gather gather(const ir::Input& input, bool with_runs);

    std::vector<std::uint32_t> faults_;
};

}  // namespace nefsim::plan
