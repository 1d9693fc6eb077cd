// A short circular convolution is added up term by term, on as many teams as there are. A long one costs n log n.
#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "lower/shared/kind.hpp"
#include "lower/shared/matrix_tiles.hpp"
#include "plan/partial_sums.hpp"
#include "support/rounding.hpp"

namespace nefsim::lower {
namespace {

struct CircularConvolutions : LoweringOf<ir::CircularConvolution> {
    using LoweringOf::LoweringOf;

    /// Of one task.
    struct Tiling {
        std::uint32_t packs = 1, terms = 0;
    };
    std::map<OperatorId, Tiling> tilings;

    /// With another length than a power of two, the transforms must hold the convolution before it wraps around.
    static std::uint32_t transform_size(std::uint32_t size) {
        return std::has_single_bit(size) ? size : std::bit_ceil(2 * size);
    }

    /// Adds the passes that transform `input`, or the conjugate of its product with `factor`.
    ir::Input transformed(OperatorId id, ir::Input input, ir::Input factor = {}) const {
        const std::uint32_t size = input.size / 2;
        for (std::uint32_t span = 1, radix = 0; span < size; span *= radix) {
            radix = std::min(size / span, 8U);
            const ir::SignalId output = graph.add_signal(input.size);
            work.added.push_back({ir::FourierPass{radix, span, std::move(input), std::exchange(factor, {}), output},
                                  graph.operators[id].member});
            input = graph.whole(output);
        }
        return input;
    }

    /// A real vector is the transform of the conjugate of its transform, but for a factor.
    void replace_by_transforms(OperatorId id) const {
        auto [left, right, output] = op(id);
        const std::uint32_t size = left.size, padded = transform_size(size);
        left.size = right.size = 2 * padded;
        left = transformed(id, std::move(left));
        right = transformed(id, std::move(right));
        const ir::SignalId result = transformed(id, std::move(left), std::move(right)).terms[0].signal;
        ir::Input wrapped{size, {{result, 0, 0, size, 1.0 / padded}}};
        if (padded > size) wrapped.terms.push_back({result, size, 0, size, 1.0 / padded});
        graph.operators[id].kind = ir::Sum{std::move(wrapped), output};
    }

    void legalize(OperatorId id) override {
        auto& [left, right, output] = op(id);
        const std::uint32_t size = left.size;
        make_plain(id, left);
        if (right.size > size) return;
        const bool fills_packs = transform_size(size) >= 8 * ir::FourierPass::fewest_butterflies;
        if (fills_packs && real(size) * size > real(transform_size(size)) * tuning.largest_direct_convolution)
            return replace_by_transforms(id);
        ir::Input twice{2 * size + machine.width, right.terms};  // with room for the last pack
        for (ir::Term term : right.terms) {
            term.to += size;
            twice.terms.push_back(term);
        }
        right = work.add_sum(std::move(twice), id);
        right.size = right.terms[0].count = 2 * size;
    }

    Price price(OperatorId id) const override {
        const double products = real(op(id).left.size) * op(id).left.size;
        return {.cost = 60 + 2 * machine.packs(products), .flops = 2 * products, .is_divisible = true};
    }

    void tile(OperatorIds ids, PartialSums& sums) override {
        for (const OperatorId id : ids) {
            const std::uint32_t size = op(id).left.size;
            const std::uint32_t packs = tuning.lanes > 1 ? 1 : std::clamp(size / machine.width, 1U, 8U);
            const double tasks =
                work.is_staged(id) ? 1 : wanted_tasks(work, id) / divide_up(size, packs * machine.width);
            const auto parts = static_cast<std::uint32_t>(std::clamp(std::min(tasks, size / 64.0), 1.0, 16.0));
            tilings[id] = {packs, divide_up(size, parts)};
            if (parts == 1) continue;
            const ir::SignalId partial = sums.add_parts(divide_up(size, tilings[id].terms), size);
            sums.define({std::exchange(op(id).output, partial), partial}, id);
        }
    }

    Form form(OperatorId id) const override {
        return {"circular convolutions",
                {"kernels/operators/circular_convolution.cl"},
                {{"PACKS", tilings.at(id).packs}},
                tuning.stateless_steps};
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const auto& [left, right, output] = op(id);
            const std::uint32_t size = left.size, height = tilings.at(id).packs * machine.width;
            for (std::uint32_t k = 0, part = 0; k < size; k += tilings.at(id).terms, ++part) {
                for (std::uint32_t first = 0; first < size; first += height) {
                    const rows::CircularRow row{.count = std::min(height, size - first),
                                                .terms = std::min(tilings.at(id).terms, size - k),
                                                .left = out.ref(left) + k,
                                                .right = out.ref(right) + size + first - k,
                                                .output = out.layout.ref(output, part * size + first)};
                    out.add_task(row, 60 + work.prices[id].cost * row.count / size * row.terms / size);
                }
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::CircularConvolution, CircularConvolutions)

}  // namespace nefsim::lower
