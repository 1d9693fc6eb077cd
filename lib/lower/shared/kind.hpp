// What the file that lowers a kind of operator is written with.
#pragma once
#include "plan/emitter.hpp"

namespace nefsim::lower {

using ir::OperatorId;
using plan::Emitter, plan::Form, plan::Machine, plan::OperatorIds, plan::PartialSums, plan::Price, plan::Work;
namespace rows = plan::rows;

/// Each kind's file defines this for it with `NEFSIM_LOWER`. One that is missing fails the link.
template <class Kind>
std::unique_ptr<plan::Lowering> make(Work& work);

#define NEFSIM_LOWER(Kind, Class)                             \
    template <>                                               \
    std::unique_ptr<plan::Lowering> make<Kind>(Work & work) { \
        return std::make_unique<Class>(work);                 \
    }

template <class Kind>
class LoweringOf : public plan::Lowering {
public:
    explicit LoweringOf(Work& all) : work(all), graph(all.graph), machine(all.machine), tuning(machine.tuning) {}

    // For the many kinds that take any input, or decide nothing before they emit.
    void legalize(OperatorId /*id*/) override {}
    void tile(OperatorIds /*ids*/, PartialSums& /*sums*/) override {}

protected:
    Kind& op(OperatorId id) const { return std::get<Kind>(graph.operators[id].kind); }

    /// For a kernel that reads the input in place.
    void make_plain(OperatorId id, ir::Input& input) const {
        if (!input.is_plain()) input = work.add_sum(std::move(input), id);
    }
    /// For one that can multiply it by a number too.
    void make_contiguous(OperatorId id, ir::Input& input) const {
        if (!input.is_contiguous()) make_plain(id, input);
    }

    Work& work;
    ir::Graph& graph;
    const Machine& machine;
    const target::Tuning& tuning;
};

constexpr double spiking_share = 0.1;  // of neurons, in one step

inline double real(std::size_t count) { return static_cast<double>(count); }

}  // namespace nefsim::lower
