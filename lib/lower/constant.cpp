#include "lower/shared/kind.hpp"

namespace nefsim::lower {
namespace {

/// The values lie in the signals from the start, so nothing runs.
struct Constants : LoweringOf<ir::Constant> {
    using LoweringOf::LoweringOf;

    Price price(OperatorId id) const override { return {.steady_values = op(id).values.get()}; }
    Form form(OperatorId /*id*/) const override { return {}; }
    void emit(Emitter& /*out*/, OperatorIds /*ids*/) override {}
};

}  // namespace

NEFSIM_LOWER(ir::Constant, Constants)

}  // namespace nefsim::lower
