#include "plan/plan.hpp"

#include <algorithm>

#include "ir/visit.hpp"
#include "plan/details.hpp"

namespace nefsim::plan {
namespace {

/// Room for each learned matrix, filled from the device.
Contents read_learned(const Plan& plan, const WeightBuffers::Copy& from_device, bool only_stored = false) {
    Contents contents;
    for (const LearnedMatrix& matrix : plan.details->learned) {
        if (only_stored && matrix.path.empty()) continue;
        contents[matrix.weights.values.get()] = share(Array::filled(matrix.weights->shape));
    }
    plan.learned_weights.read(contents, from_device);
    return contents;
}

}  // namespace

bool Plan::needs_replays(bool uses_barrier) const {
    const auto has_events = [](const ProbeBuffer& buffer) { return buffer.probe.event_height > 0; };
    return can_stop || uses_barrier || std::ranges::any_of(probes, has_events);
}

std::uint64_t Plan::device_bytes() const {
    const std::uint64_t changing = state.bytes + learned_weights.bytes();
    return constants.bytes + fixed_weights.bytes() + tables.bytes + changing + signals.bytes +
           2 * (feed_bytes + probe_bytes) + (needs_replays(has_resident) ? changing + signal_bytes_to_undo : 0);
}

Fault Plan::fault(std::uint32_t word) const {
    const std::uint32_t place = (word + 1 - fault_word(0)) / 2;
    const Fault& own = details->faults.at(place);
    return word == fault_word(place) ? Fault{own.member} : own;
}

void Plan::fill_feed(std::uint64_t first_step, std::uint32_t steps, std::span<std::byte> feed) const {
    for (const Feed& part : details->feeds) part.fill(first_step, steps, feed.data());
}

bool Plan::has_learned() const { return !details->learned.empty(); }

std::vector<Plan::Learned> Plan::learned(const WeightBuffers::Copy& from_device) const {
    const Contents values = read_learned(*this, from_device, true);
    std::vector<Learned> all;
    for (const LearnedMatrix& matrix : details->learned) {
        if (matrix.path.empty()) continue;
        all.push_back({matrix.path, values.at(matrix.weights.values.get()), matrix.part});
        if (!matrix.listing) continue;
        for (auto& [name, array] : matrix.listing->arrays())
            all.push_back({matrix.path, share(std::move(array)), name});
    }
    return all;
}

std::map<ir::MemberId, double> Plan::rounded_away(std::span<const std::byte> state_copy) const {
    const std::size_t width = details->machine.width;
    std::map<ir::MemberId, double> shares;
    for (const LearnedMatrix& matrix : details->learned) {
        std::array<double, 2> sums{};
        for (const std::uint32_t audit : matrix.audits) {
            for (std::size_t i = 0; i < 2 * width; ++i) {
                sums[i / width] += read_real(state_copy.data(), audit + i, options.precision);
            }
        }
        if (sums[0] > 0) shares[matrix.member] = std::max(shares[matrix.member], sums[1] / sums[0]);
    }
    return shares;
}

ir::Graph Plan::present_graph(const Contents& kept, const WeightBuffers::Copy& fixed,
                              const WeightBuffers::Copy& learned) const {
    ir::Graph present = *graph;
    Contents known = read_learned(*this, learned);
    known.insert(kept.begin(), kept.end());
    Contents missing;
    for (ir::Operator& op : present.operators) {
        ir::for_each<ir::Weights>(op.kind, [&](ir::Weights& weights) {
            if (!weights) return;
            const Array* stand_in = weights.values.get();
            if (!known.contains(stand_in)) known[stand_in] = missing[stand_in] = share(Array::filled(weights->shape));
            weights.values = known[stand_in];
        });
    }
    if (!missing.empty()) fixed_weights.read(missing, fixed);
    return present;
}

}  // namespace nefsim::plan
