#include "lower/shared/kind.hpp"

namespace nefsim::lower {
namespace {

struct Stops : LoweringOf<ir::Stop> {
    using LoweringOf::LoweringOf;

    Price price(OperatorId /*id*/) const override { return {10}; }
    Form form(OperatorId /*id*/) const override {
        return {"stop", {"kernels/operators/stop.cl"}, {}, tuning.stateless_steps};
    }
    void emit(Emitter& out, OperatorIds ids) override {
        out.plan.can_stop = true;
        for (const OperatorId id : ids) {
            out.add_task(rows::ProbeRow{.input = out.gather(op(id).input), .fault = plan::stop_requested}, 60);
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::Stop, Stops)

}  // namespace nefsim::lower
