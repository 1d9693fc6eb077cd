#include "lower/shared/elements.hpp"

namespace nefsim::lower {
namespace {

struct PeriodicTables : Elementwise<ir::PeriodicTable> {
    using Elementwise::Elementwise;

    Price price(OperatorId /*id*/) const override { return {10}; }
    Form element_form(const ir::PeriodicTable& /*op*/) const override {
        return {"signal tables", {"kernels/operators/periodic_table.cl"}};
    }
    rows::ElementsRow own_fields(Emitter& out, OperatorId id) const override {
        return {.weights = out.add_fixed(op(id).rows), .length = op(id).rows.rows()};
    }
};

}  // namespace

NEFSIM_LOWER(ir::PeriodicTable, PeriodicTables)

}  // namespace nefsim::lower
