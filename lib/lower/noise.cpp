#include "lower/shared/elements.hpp"

namespace nefsim::lower {
namespace {

struct Noises : Elementwise<ir::Noise> {
    using Elementwise::Elementwise;

    Price price(OperatorId id) const override {
        const double size = graph.size_of(op(id).output);
        return {100 + (runs_itself(op(id)) ? 100 * machine.packs(size) : 100 * machine.singly(size)), 100 * size};
    }
    bool runs_itself(const ir::Noise& noise) const override { return noise.law <= ir::Law::exponential; }
    Form element_form(const ir::Noise& noise) const override {
        return {.name = "noise",
                .templates = {"kernels/operators/noise.cl"},
                .switches = {{"LAW", static_cast<unsigned>(noise.law)}, {"IN_PACKS", runs_itself(noise)}},
                .libraries = {"kernels/operators/noise_draws.cl", "kernels/operators/noise_laws.cl"}};
    }
    rows::ElementsRow own_fields(Emitter& out, OperatorId id) const override {
        const ir::Noise& noise = op(id);
        std::vector<double> values{noise.scale};
        values.insert(values.end(), noise.values.begin(), noise.values.end());
        return {.constants = out.constants.add_reals(values),
                .length = noise.entries,
                .degree = static_cast<std::uint32_t>(noise.values.size()),
                .seed = noise.seed};
    }
};

}  // namespace

NEFSIM_LOWER(ir::Noise, Noises)

}  // namespace nefsim::lower
