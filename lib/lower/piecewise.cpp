#include "lower/shared/elements.hpp"

namespace nefsim::lower {
namespace {

struct PiecewiseSignals : Elementwise<ir::Piecewise> {
    using Elementwise::Elementwise;

    Price price(OperatorId /*id*/) const override { return {10}; }
    Form element_form(const ir::Piecewise& /*op*/) const override {
        return {"piecewise signals", {"kernels/operators/piecewise.cl"}};
    }
    rows::ElementsRow own_fields(Emitter& out, OperatorId id) const override {
        return {.weights = out.add_fixed(op(id).coefficients),
                .tables = out.tables.add(op(id).first_steps, 2),
                .length = static_cast<std::uint32_t>(op(id).first_steps.size()),
                .degree = static_cast<std::uint32_t>(op(id).coefficients->shape[1] - 1)};
    }
};

}  // namespace

NEFSIM_LOWER(ir::Piecewise, PiecewiseSignals)

}  // namespace nefsim::lower
