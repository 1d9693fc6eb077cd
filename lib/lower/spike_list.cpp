#include <algorithm>

#include "lower/shared/kind.hpp"

namespace nefsim::lower {
namespace {

using ir::SpikeList;
static_assert(SpikeList::segment == rows::LIST_SEGMENT && SpikeList::stride == rows::LIST_STRIDE);

struct SpikeLists : LoweringOf<SpikeList> {
    using LoweringOf::LoweringOf;

    void legalize(OperatorId id) override { make_plain(id, op(id).input); }
    Price price(OperatorId id) const override { return {20 + 6 * machine.packs(op(id).input.size)}; }
    Form form(OperatorId /*id*/) const override {
        return {"spike lists", {"kernels/operators/spike_list.cl"}, {}, tuning.stateless_steps};
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) {
            const auto& [input, output] = op(id);
            for (std::uint32_t first = 0; first < input.size; first += SpikeList::segment) {
                const rows::ElementsRow row{.size = std::min(SpikeList::segment, input.size - first),
                                            .input = out.ref(input) + first,
                                            .output = out.layout.ref(output, SpikeList::size_for(first))};
                out.add_task(row, 20 + work.prices[id].cost * row.size / input.size);
            }
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::SpikeList, SpikeLists)

}  // namespace nefsim::lower
