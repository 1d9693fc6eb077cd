#include <algorithm>

#include "ir/visit.hpp"
#include "lower/shared/rules.hpp"
#include "lower/shared/spiking.hpp"

namespace nefsim::lower {
namespace {

/// The synapses of a pack of rows.
struct RowPack {
    std::shared_ptr<const Sorted> by_row;
    std::uint32_t first, rows, width;

    std::uint32_t length() const {
        std::uint32_t longest = 0;
        for (std::uint32_t r = first; r < first + rows; ++r)
            longest = std::max(longest, by_row->starts[r + 1] - by_row->starts[r]);
        return longest;
    }
    /// Calls `visit` with the place of each, and its number in the listing.
    void for_each(auto visit) const {
        for (std::uint32_t r = 0; r < rows; ++r) {
            const std::uint32_t start = by_row->starts[first + r];
            for (std::size_t j = 0; j < by_row->starts[first + r + 1] - start; ++j)
                visit(j * width + r, by_row->order[start + j]);
        }
    }
};

struct GradedRows : LoweringOf<ir::GradedSynapses> {
    using LoweringOf::LoweringOf;

    bool has_own_delays(OperatorId id) const { return op(id).listing->delays.size() > 1; }

    void legalize(OperatorId id) override {
        if (op(id).output == ir::no_signal) op(id).output = graph.add_signal(op(id).rows);
        ir::for_each<ir::Input>(op(id), [&](ir::Input& input) { make_plain(id, input); });
    }

    Price price(OperatorId id) const override {
        const double synapses = real(op(id).weights.size()), words = has_own_delays(id) ? 2 : 1;
        const double flops = 2 + 4 * real(op(id).rules.size());
        return {.cost = 60 + (words + real(op(id).rules.size())) * 2 * machine.singly(synapses) +
                        flops * machine.packs(synapses),
                .flops = flops * synapses,
                .array_bytes = (machine.real_bytes + 4 * words) * synapses,
                .serial_share = 1,
                .other_bytes = 4 * words * synapses};
    }

    Form form(OperatorId id) const override {
        return with_rules(spiking_form("graded synapses", {"graded_synapses"},
                                       {{"LEARNS", op(id).has_effects()},
                                        {"OWN_DELAYS", has_own_delays(id)},
                                        {"COPIES", op(id).entries != ir::no_signal}}),
                          op(id).rules);
    }

    rows::Base add_pack_words(Emitter& out, OperatorId id, const RowPack& pack, std::size_t size) const {
        const bool delays = has_own_delays(id), copies = op(id).entries != ir::no_signal;
        return add_words(out, size * (1 + delays + copies),
                         [=, listing = op(id).listing, lead = op(id).lead](std::uint32_t* words) {
                             std::uint32_t* const places = words + (1 + delays) * size;
                             std::fill_n(words, size, rows::NOWHERE);
                             if (copies) std::fill_n(places, size, rows::NOWHERE);
                             pack.for_each([&](std::size_t place, std::uint32_t i) {
                                 words[place] = listing->columns[i];
                                 if (delays) words[size + place] = listing->delays[i] - lead;
                                 if (copies) places[place] = i;
                             });
                         });
    }

    void emit(Emitter& out, OperatorIds ids) override {
        for (const OperatorId id : ids) emit_one(out, id, op(id));
    }

    void emit_one(Emitter& out, OperatorId id, const ir::GradedSynapses& synapses) const {
        const ir::Listing& listing = *synapses.listing;
        const auto by_row = sort_by(listing.size(), synapses.rows, [&](std::size_t i) { return listing.rows[i]; });
        plan::LearnedMatrix learned{synapses.weights, synapses.saved_as, graph.operators[id].member, {},
                                    "weight",         synapses.listing};
        rows::GradedRow row{.matrix = {.columns = synapses.input.size,
                                       .input = out.ref(synapses.input),
                                       .parameters = add_parameters(out, synapses.rules),
                                       .copy = out.layout.ref(synapses.entries)},
                            .slots = listing.longest_delay() - synapses.lead + 1,
                            .fault = out.fault(id)};
        for (std::uint32_t first = 0; first < synapses.rows; first += machine.width) {
            const RowPack pack{by_row, first, std::min(machine.width, synapses.rows - first), machine.width};
            row.length = pack.length();
            const std::size_t size = std::size_t{row.length} * machine.width;
            const auto layout = [pack, weights = synapses.weights](const plan::Transfer& transfer) {
                pack.for_each(transfer.of(*weights));
            };
            row.matrix.weights = synapses.has_effects() ? out.add_learned(std::max<std::size_t>(size, 1), layout)
                                                        : out.add_fixed(std::max<std::size_t>(size, 1), layout);
            row.words = add_pack_words(out, id, pack, size);
            row.matrix.rows = pack.rows;
            row.matrix.output = out.layout.ref(synapses.output, first);
            row.matrix.operands = add_operands(out, synapses.rules, first, 0);
            row.state = out.state.reserve(std::size_t{row.slots} * machine.width, machine.width);
            if (row.slots > 1)
                out.keep_state({.op = id,
                                .first = first,
                                .count = pack.rows,
                                .offset = row.state,
                                .variables = row.slots,
                                .is_ring = true});
            if (!synapses.rules.empty())
                learned.audits.push_back(row.matrix.audit = out.state.reserve(2ULL * machine.width, machine.width));
            out.add_task(row, 60 + work.prices[id].cost * real(size) / real(listing.size() + 1));
        }
        if (synapses.has_effects()) out.details.learned.push_back(std::move(learned));
    }
};

}  // namespace

NEFSIM_LOWER(ir::GradedSynapses, GradedRows)

}  // namespace nefsim::lower
