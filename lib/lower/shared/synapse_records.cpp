#include "lower/shared/synapse_records.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "ir/learned.hpp"
#include "numerics/jobs.hpp"
#include "plan/snapshot.hpp"

namespace nefsim::lower {
namespace {

/// In the order of a record.
std::vector<ir::Weights> values_of(const ir::EventSynapses& op) {
    std::vector<ir::Weights> all{op.weights};
    all.insert(all.end(), op.state.begin(), op.state.end());
    all.insert(all.end(), op.parameters.begin(), op.parameters.end());
    all.push_back(op.last_events);
    return all;
}

void move_records(const plan::Transfer& transfer, const std::vector<ir::Weights>& values,
                  std::span<const std::uint32_t> order) {
    const std::size_t size = values.size(), bytes = real_bytes(transfer.precision);
    const auto steps = transfer.contents.find(values.back().values.get());
    numerics::for_each_block(order.size(), 1 << 16, [&](std::size_t /*block*/, std::size_t first, std::size_t end) {
        for (std::size_t v = 0; v + 1 < size; ++v) {
            const auto move = transfer.of(*values[v]);
            for (std::size_t i = first; i < end; ++i) move(i * size + v, order[i]);
        }
        // A step is kept as a whole number, whose low bytes come first.
        for (std::size_t i = first; i < end && steps != transfer.contents.end(); ++i) {
            std::byte* const place = transfer.image + ((i + 1) * size - 1) * bytes;
            auto& last = const_cast<double&>(steps->second->values[order[i]]);
            auto step = transfer.is_reading ? 0 : static_cast<std::uint64_t>(std::clamp(last, 0.0, 0x1p63));
            transfer.is_reading ? std::memcpy(&step, place, bytes) : std::memcpy(place, &step, bytes);
            if (transfer.is_reading) last = static_cast<double>(step);
        }
    });
}

/// A snapshot has a row of spikes for each step, the newest first.
struct HistoryState {
    rows::History history;
    OperatorId op;
    std::uint32_t columns;
    Precision precision;

    Shape shape() const { return {history.slots - 1, columns}; }
    std::size_t slot(std::uint64_t step, std::size_t age) const {
        return history.state + (step + history.slots - age) % history.slots * (history.width + history.width / 32);
    }
    std::size_t byte_of_bit(std::size_t slot, std::size_t column) const {
        return (slot + history.width) * real_bytes(precision) + column / 8;
    }

    void operator()(std::span<const std::byte> state, plan::Snapshot& snapshot) const {
        Array& spikes = snapshot.operators[op] = Array::filled(shape());
        for (std::size_t i = 0; i < spikes.size(); ++i) {
            const std::size_t start = slot(snapshot.step, i / columns), column = i % columns;
            if ((static_cast<unsigned>(state[byte_of_bit(start, column)]) >> column % 8 & 1) != 0)
                spikes.values[i] = read_real(state.data(), start + column, precision);
        }
    }

    void operator()(const plan::Snapshot& snapshot, std::span<std::byte> state) const {
        plan::require_fit(snapshot.operators.contains(op) && snapshot.operators.at(op).shape == shape());
        const Array& spikes = snapshot.operators.at(op);
        for (std::size_t i = 0; i < spikes.size(); ++i) {
            const std::size_t start = slot(snapshot.step, i / columns), column = i % columns;
            write_real(state.data(), start + column, precision, spikes.values[i]);
            std::byte& bits = state[byte_of_bit(start, column)];
            bits = (bits & ~(std::byte{1} << column % 8)) | std::byte{spikes.values[i] != 0} << column % 8;
        }
    }
};

rows::History add_history(Emitter& out, OperatorId id, std::uint32_t columns, std::uint32_t longest_delay) {
    rows::History history{0, longest_delay + 1, round_up(columns, 32)};
    history.state = out.state.reserve(std::size_t{history.slots} * (history.width + history.width / 32), 32);
    const HistoryState state{history, id, columns, out.machine.precision};
    if (longest_delay > 0) out.details.unpacked_states.push_back({state, state});
    return history;
}

void note_learned(Emitter& out, const ir::Operator& op) {
    const ir::Learned kept = ir::learned_by(op);
    for (const ir::Weights& values : values_of(*op.as<ir::EventSynapses>())) {
        plan::LearnedMatrix& matrix = out.details.learned.emplace_back(plan::LearnedMatrix{values, "", op.member});
        for (const auto& [part, array] : kept.arrays) {
            if (array->values == values.values)
                matrix = {values, kept.member, op.member, {}, part, part == "weight" ? kept.listing : nullptr};
        }
    }
}

}  // namespace

SynapseRecords add_records(Emitter& out, OperatorId id, const std::vector<std::uint32_t>& bounds) {
    const ir::EventSynapses& op = *out.work.graph.operators[id].as<ir::EventSynapses>();
    const ir::ListingPtr listing = op.listing;
    SynapseRecords made{.history = add_history(out, id, op.input.size, listing->longest_delay())};
    std::vector<std::uint32_t> rank(made.history.slots);
    for (const std::uint32_t delay : listing->delays) rank[delay] = 1;
    for (std::uint32_t delay = 0; delay < rank.size(); ++delay) {
        if (std::exchange(rank[delay], made.delays.size()) != 0) made.delays.push_back(delay);
    }
    const std::size_t keys = made.delays.size() * made.history.width;
    const auto sorted = sort_by(listing->size(), (bounds.size() - 1) * keys, [&](std::size_t i) {
        return listing->rows[i] / bounds[1] * keys + std::size_t{rank[listing->delay(i)]} * made.history.width +
               listing->columns[i];
    });
    const auto record_rows = std::make_shared<std::vector<std::uint32_t>>(listing->size());

#pragma omp parallel for if (listing->size() > 1 << 20)
    for (std::size_t i = 0; i < listing->size(); ++i) (*record_rows)[i] = listing->rows[sorted->order[i]];
    const auto by_row =
        op.on_post ? sort_by(listing->size(), op.rows, [&](std::size_t i) { return (*record_rows)[i]; }) : nullptr;

    for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
        const std::uint32_t first = sorted->starts[i * keys], count = sorted->starts[(i + 1) * keys] - first;
        const auto add_part = [&](auto keeper, const std::vector<std::uint32_t>& all, std::uint32_t less) {
            return add_words(out, count, [keeper, from = all.data() + first, count, less](std::uint32_t* words) {
                for (std::size_t k = 0; k < count; ++k) words[k] = from[k] - less;
            });
        };
        SynapseRecords::Owner& owner =
            made.owners.emplace_back(SynapseRecords::Owner{bounds[i], bounds[i + 1] - bounds[i], count});
        owner.records =
            out.add_learned(std::max<std::size_t>(count * record_values(op), 1),
                            [=, values = values_of(op)](const plan::Transfer& transfer) {
                                move_records(transfer, values, std::span(sorted->order).subspan(first, count));
                            });
        owner.starts = add_starts(out, sorted, i * keys, keys);
        owner.own_rows = add_part(record_rows, *record_rows, owner.first_row);
        if (!op.sampled.empty()) owner.listed = add_part(sorted, sorted->order, 0);
        if (!by_row) continue;
        owner.row_starts = add_starts(out, by_row, owner.first_row, owner.rows);
        owner.places = add_part(by_row, by_row->order, first);
    }
    note_learned(out, out.work.graph.operators[id]);
    return made;
}

}  // namespace nefsim::lower
