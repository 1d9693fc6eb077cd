#include <algorithm>
#include <cstring>

#include "lower/shared/spiking.hpp"

namespace nefsim::lower {
namespace {

struct SpikeTrains : LoweringOf<ir::SpikeTrain> {
    using LoweringOf::LoweringOf;

    Price price(OperatorId id) const override {
        return {.cost = 40 * real(machine.whole_packs(graph.size_of(op(id).output))),
                .other_bytes = 16 * real(op(id).steps.size())};
    }
    Form form(OperatorId /*id*/) const override {
        return {"spike trains", {"kernels/operators/spike_train.cl"}, {}, tuning.stateless_steps};
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) emit_one(out, op(id));
    }

    void emit_one(Emitter& out, const ir::SpikeTrain& train) const {
        const std::uint32_t size = graph.size_of(train.output), width = machine.width;
        std::vector<std::vector<std::array<std::uint64_t, 2>>> packs(machine.whole_packs(size));
        for (std::size_t i = 0; i < train.steps.size(); ++i)
            packs[train.elements[i] / width].push_back({train.steps[i], train.elements[i] % width});
        rows::ElementsRow row{.output = out.layout.ref(train.output),
                              .constants = out.constants.add_reals(std::array{1 / graph.dt})};
        for (; row.first < size; row.first = row.end) {
            row.end = std::min(row.first + round_up(tuning.element_task_values, width), size);
            row.length = divide_up(row.end - row.first, width) + 1;
            std::vector<std::uint64_t> words(row.length);
            for (std::uint32_t i = 1; i < row.length; ++i) {
                auto& spikes = packs[row.first / width + i - 1];
                std::ranges::sort(spikes);
                words[i] = words[i - 1] + spikes.size();
                for (const auto& spike : spikes) words.insert(words.end(), spike.begin(), spike.end());
            }
            row.weights = add_words(out, 2 * words.size(),
                                    [words](std::uint32_t* to) { std::memcpy(to, words.data(), 8 * words.size()); });
            out.add_task(row, 40.0 * row.length);
        }
    }
};

}  // namespace

NEFSIM_LOWER(ir::SpikeTrain, SpikeTrains)

}  // namespace nefsim::lower
