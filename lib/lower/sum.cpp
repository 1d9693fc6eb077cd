#include "lower/shared/cells.hpp"

namespace nefsim::lower {
namespace {

struct Sums : LoweringOf<ir::Sum> {
    using LoweringOf::LoweringOf;

    Price price(OperatorId /*id*/) const override { return {10}; }
    Form form(OperatorId id) const override {
        return cells_form(work, id, op(id).input, "sums", "kernels/filters/none.cl", 4, false);
    }
    void emit(Emitter& out, OperatorIds ids) override {
        std::vector<Cells> all;
        for (const OperatorId id : ids) all.push_back({id, &op(id).input, op(id).output});
        emit_cells(out, std::move(all));
    }
};

}  // namespace

NEFSIM_LOWER(ir::Sum, Sums)

}  // namespace nefsim::lower
