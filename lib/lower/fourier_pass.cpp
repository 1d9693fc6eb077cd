#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "lower/shared/kind.hpp"

namespace nefsim::lower {
namespace {

struct FourierPasses : LoweringOf<ir::FourierPass> {
    using LoweringOf::LoweringOf;

    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> twiddles;  // by radix and span

    void legalize(OperatorId id) override {
        make_plain(id, op(id).input);
        if (op(id).factor.size > 0) make_plain(id, op(id).factor);
    }

    Price price(OperatorId id) const override {
        const double values = op(id).input.size;
        const double flops = values * (3 + std::log2(op(id).radix));
        return {60 + machine.packs(flops) + (op(id).span < machine.width ? machine.singly(values) : 0), flops};
    }

    Form form(OperatorId id) const override {
        return {"Fourier transforms",
                {"kernels/operators/fourier_pass.cl"},
                {{"RADIX", op(id).radix}, {"HAS_FACTOR", op(id).factor.size > 0}},
                tuning.stateless_steps};
    }

    std::uint32_t twiddles_of(Emitter& out, std::uint32_t radix, std::uint32_t span) {
        const auto [found, is_new] = twiddles.try_emplace({radix, span});
        if (!is_new) return found->second;
        const std::size_t period = std::max(span, machine.width);
        std::vector<double> values(2 * period * (radix - 1));
        for (std::size_t i = 1; i < radix; ++i) {
            for (std::size_t k = 0; k < period; ++k) {
                const double angle = -2 * std::numbers::pi * real(i * (k % span)) / radix / span;
                values[2 * (i - 1) * period + k] = std::cos(angle);
                values[(2 * i - 1) * period + k] = std::sin(angle);
            }
        }
        return found->second = out.constants.add_reals(values, machine.width);
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const auto& [radix, span, input, factor, output] = op(id);
            rows::FourierRow row{.size = input.size / 2,
                                 .span = span,
                                 .input = out.ref(input),
                                 .factor = factor.size > 0 ? out.ref(factor) : 0,
                                 .output = out.layout.ref(output),
                                 .twiddles = twiddles_of(out, radix, span)};
            const std::uint32_t butterflies = row.size / radix;
            for (; row.first < butterflies; row.first = row.end) {
                row.end = std::min(row.first + tuning.element_task_values, butterflies);
                out.add_task(row, 30 + work.prices[id].cost * (row.end - row.first) / butterflies);
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::FourierPass, FourierPasses)

}  // namespace nefsim::lower
