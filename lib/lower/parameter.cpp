#include "lower/shared/elements.hpp"

namespace nefsim::lower {
namespace {

/// The values lie in the state, which each run of a batch has for itself and checkpoints keep.
struct Parameters : Elementwise<ir::Parameter> {
    using Elementwise::Elementwise;

    Price price(OperatorId /*id*/) const override { return {10}; }
    Form element_form(const ir::Parameter& /*op*/) const override {
        return {"parameters", {"kernels/operators/parameter.cl"}};
    }
    rows::ElementsRow own_fields(Emitter& out, OperatorId id) const override {
        const std::uint32_t size = graph.size_of(op(id).output);
        const std::uint32_t state = out.state.add_reals(op(id).values->values);
        out.keep_state({id, 0, size, state, 1});
        out.plan.parameters.emplace(op(id).name, plan::ParameterPlace{std::uint64_t{state} * machine.real_bytes, size});
        return {.input = state};
    }
};

}  // namespace

NEFSIM_LOWER(ir::Parameter, Parameters)

}  // namespace nefsim::lower
