#include "lower/shared/elements.hpp"

namespace nefsim::lower {
namespace {

struct PeriodicTables : Elementwise<ir::PeriodicTable> {
    using Elementwise::Elementwise;

    void legalize(OperatorId /*id*/) override {}
    Price price(OperatorId /*id*/) const override { return {10}; }
    Form element_form(const ir::PeriodicTable& /*op*/) const override {
        return {"signal tables", {"kernels/operators/periodic_table.cl"}};
    }
    rows::ElementsRow own_fields(Emitter& out, OperatorId id) const override {
        return {.weights = out.add_fixed(op(id).rows), .length = op(id).rows.rows()};
    }
};

}  // namespace

template <>
std::unique_ptr<plan::Lowering> make<ir::PeriodicTable>(Work& work) {
    return std::make_unique<PeriodicTables>(work);
}

}  // namespace nefsim::lower
