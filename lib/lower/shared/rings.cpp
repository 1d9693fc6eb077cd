#include "lower/shared/rings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ir/spikes.hpp"
#include "plan/snapshot.hpp"

namespace nefsim::lower {
namespace {

/// No row's weights add up to more, in magnitude.
double largest_sum(const Work& work, const ir::Projection& projection) {
    if (const ir::RecipePtr& recipe = projection.recipe) {
        // A row gets more synapses than this less than once in 10^20 times.
        const double mean = real(recipe->size()) / std::max(projection.rows - 1.0, 1.0);
        const auto [least, most] = std::ranges::minmax(recipe->weights.values);
        return std::max(-least, most) * (mean + 10 * std::sqrt(mean) + 40);
    }
    std::vector<double> sums(projection.rows);
    const std::vector<double>& weights = work.contents.at(projection.weights.values.get())->values;
    const bool rounds = work.machine.precision == Precision::float32;  // as in a checkpoint
    for (std::size_t i = 0; i < weights.size(); ++i)
        sums[projection.listing->rows[i]] += std::abs(rounds ? static_cast<float>(weights[i]) : weights[i]);
    return std::ranges::max(sums);
}

/// A snapshot has two rows for each step that is due, which add up to its input. So no bit of a GPU's sums is lost.
struct RingState {
    Rings all;
    OperatorId op;
    Precision precision;

    /// Calls `visit` with each row, and its byte in the state for this step.
    void for_each_row(std::uint64_t step, auto visit) const {
        const std::size_t real = real_bytes(precision), size = all.unit > 0 ? sizeof(std::int64_t) : real;
        for (std::size_t owner = 0; owner < all.rings.size(); ++owner) {
            const rows::Ring& ring = all.rings[owner];
            const std::size_t start = ring.state * real + step % ring.slots * ring.stride * size;
            for (std::uint32_t row = all.bounds[owner]; row < all.bounds[owner + 1]; ++row)
                visit(row, start + (row - all.bounds[owner]) * size);
        }
    }

    void read_step(std::span<const std::byte> state, std::uint64_t step, Array& parts, std::size_t first) const {
        for_each_row(step, [&](std::size_t row, std::size_t byte) {
            if (all.unit == 0) return void(parts(first, row) = read_real(&state[byte], 0, precision));
            std::int64_t sum = 0;
            std::memcpy(&sum, &state[byte], sizeof sum);
            parts(first, row) = static_cast<double>(sum - sum % 4096) * all.unit;
            parts(first + 1, row) = static_cast<double>(sum % 4096) * all.unit;
        });
    }

    void write_step(std::span<std::byte> state, std::uint64_t step, const Array& parts, std::size_t first,
                    std::size_t end) const {
        for_each_row(step, [&](std::size_t row, std::size_t byte) {
            double total = 0;
            for (std::size_t i = first; i < end; ++i) total += parts(i, row);
            if (all.unit == 0) return write_real(&state[byte], 0, precision, total);
            plan::require_fit(std::abs(total) < 0x1p62 * all.unit * 1.99);
            std::uint64_t sum = 0;
            for (std::size_t i = first; i < end; ++i)
                sum += static_cast<std::uint64_t>(std::llround(parts(i, row) / all.unit));
            std::memcpy(&state[byte], &sum, sizeof sum);
        });
    }

    Shape shape() const { return {2ULL * all.longest_delay, all.bounds.back()}; }

    void operator()(std::span<const std::byte> state, plan::Snapshot& snapshot) const {
        if (all.late_output != ir::no_signal)
            read_step(state, snapshot.step, snapshot.signals[all.late_output] = Array::filled({2, all.bounds.back()}),
                      0);
        if (all.longest_delay == 0) return;
        Array& due = snapshot.operators[op] = Array::filled(shape());
        for (std::size_t i = 0; i < all.longest_delay; ++i) read_step(state, snapshot.step + 1 + i, due, 2 * i);
    }

    void operator()(const plan::Snapshot& snapshot, std::span<std::byte> state) const {
        if (all.late_output != ir::no_signal) {
            const auto found = snapshot.signals.find(all.late_output);
            plan::require_fit(found != snapshot.signals.end() && found->second.rank() == 2 &&
                              found->second.columns() == all.bounds.back());
            write_step(state, snapshot.step, found->second, 0, found->second.rows());
        }
        if (all.longest_delay == 0) return;
        plan::require_fit(snapshot.operators.contains(op) && snapshot.operators.at(op).shape == shape());
        for (std::size_t i = 0; i < all.longest_delay; ++i)
            write_step(state, snapshot.step + 1 + i, snapshot.operators.at(op), 2 * i, 2 * i + 2);
    }
};

}  // namespace

double unit_of_sums(const Work& work, const ir::SpikeDelivery& delivery) {
    double largest = 0;
    for (const ir::Projection& projection : delivery.projections)
        largest +=
            largest_sum(work, projection) * std::abs(projection.scale) * ir::spike_unit(work.graph, projection.input);
    return std::ldexp(1.0, std::max(std::ilogb(largest > 0 ? std::min(largest, 1e300) : 1), -60) + 1 - 47);
}

Rings add_rings(Emitter& out, OperatorId id, Rings all) {
    // A GPU's readers may empty one slot while the next step's spikes are added.
    const std::uint64_t slots = all.longest_delay + (all.unit > 0 ? 2ULL : 1);
    if (slots * round_up(all.bounds.back(), 32) > INT32_MAX) {
        const ir::Member& member = out.plan.members[out.work.graph.operators[id].member];
        throw Error(
            Exit::no_resources,
            {{member.where, fmt::format("the {} {} has delays of up to {} steps onto {} rows\nthe input that is "
                                        "due would not fit in 2^31 values; delays are in seconds",
                                        member.kind, member.name, all.longest_delay + 1, all.bounds.back())}});
    }
    for (std::size_t owner = 0; owner + 1 < all.bounds.size(); ++owner) {
        rows::Ring ring{0, round_up(all.bounds[owner + 1] - all.bounds[owner], 32), static_cast<std::uint32_t>(slots)};
        if (slots > 1)
            ring.state = out.state.reserve(slots * ring.stride * (all.unit > 0 ? 8 / out.machine.real_bytes : 1), 32);
        all.rings.push_back(ring);
    }
    const RingState state{all, id, out.machine.precision};
    out.details.unpacked_states.push_back({state, state});
    return all;
}

}  // namespace nefsim::lower
