#include <algorithm>

#include "lower/shared/spiking.hpp"

namespace nefsim::lower {
namespace {

struct BitFinders : LoweringOf<ir::SpikeBits> {
    using LoweringOf::LoweringOf;
    std::vector<OperatorId> writers;  // as of the first `find`
    std::map<std::tuple<ir::SignalId, std::uint32_t, std::uint32_t>, ir::SignalId> found;

    ir::Neurons* neurons_of(const ir::Term& term) const {
        if (term.delayed || term.signal >= writers.size() || writers[term.signal] == ir::no_operator) return nullptr;
        auto* neurons = graph.operators[writers[term.signal]].as<ir::Neurons>();
        return neurons != nullptr && neurons->activity == term.signal ? neurons : nullptr;
    }

    ir::BitRange find(const ir::Input& spikes, OperatorId reader) {
        if (writers.empty()) writers = ir::writers(graph);
        const ir::Term term = spikes.terms[0];
        if (ir::Neurons* neurons = machine.exchanges_at_barriers() ? nullptr : neurons_of(term)) {
            if (neurons->spike_bits == ir::no_signal)
                neurons->spike_bits = graph.add_signal(ir::SpikeBits::size_for(neurons->count));
            return {waiting_for(neurons->spike_bits), term.from};
        }
        const auto [bits, is_new] = found.try_emplace({term.signal, term.from, term.count});
        if (is_new) {
            bits->second = graph.add_signal(ir::SpikeBits::size_for(spikes.size));
            work.added.push_back({ir::SpikeBits{spikes, bits->second}, graph.operators[reader].member});
        }
        return {waiting_for(bits->second)};
    }

    void legalize(OperatorId id) override { make_contiguous(id, op(id).input); }
    Price price(OperatorId id) const override { return {20 + machine.packs(op(id).input.size)}; }

    Form form(OperatorId /*id*/) const override {
        Form form = spiking_form("spike bits", {"spike_bits"});
        form.tile_steps = tuning.stateless_steps;
        return form;
    }

    void emit(Emitter& out, OperatorIds ids) override {
        const std::uint32_t most = machine.has_ptx ? 128 : 2048;
        for (const OperatorId id : ids) {
            const auto& [input, output] = op(id);
            for (std::uint32_t first = 0; first < input.size; first += most) {
                const rows::ElementsRow row{.first = first,
                                            .end = std::min(first + most, input.size),
                                            .input = out.ref(input),
                                            .output = out.layout.ref(output)};
                out.add_task(row, 20 + 3 * machine.packs(row.end - first));
            }
        }
    }
};

BitFinders& finders(const Work& work) {
    return static_cast<BitFinders&>(*work.lowerings[ir::Kind(ir::SpikeBits()).index()]);
}

}  // namespace

ir::BitRange find_bits(Work& work, const ir::Input& spikes, OperatorId reader) {
    return finders(work).find(spikes, reader);
}

ir::BitRange bits_at_hand(const Work& work, const ir::Input& spikes) {
    const ir::Neurons* neurons = spikes.is_plain() ? finders(work).neurons_of(spikes.terms[0]) : nullptr;
    if (neurons == nullptr || neurons->spike_bits == ir::no_signal) return {};
    return {waiting_for(neurons->spike_bits), spikes.terms[0].from};
}

NEFSIM_LOWER(ir::SpikeBits, BitFinders)

}  // namespace nefsim::lower
