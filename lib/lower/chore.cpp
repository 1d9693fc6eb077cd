#include "lower/shared/spiking.hpp"

namespace nefsim::lower {
namespace {

struct Chores : LoweringOf<ir::Chore> {
    using LoweringOf::LoweringOf;

    HasChores& owner(OperatorId id) const { return dynamic_cast<HasChores&>(work.lowering_of(op(id).owner)); }

    Price price(OperatorId id) const override { return owner(id).price_chore(op(id)); }
    Form form(OperatorId id) const override { return owner(id).chore_form(op(id)); }
    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) owner(id).emit_chore(out, id, op(id));
    }
};

}  // namespace

NEFSIM_LOWER(ir::Chore, Chores)

}  // namespace nefsim::lower
