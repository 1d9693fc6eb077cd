#include "run/spikes.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

namespace nefsim::run {
namespace {

/// For a counting sort: where the first spike of each key goes, and then the number of spikes.
template <class Key>
std::vector<std::uint32_t> starts_by(std::span<const Spike> spikes, std::size_t keys, Key key) {
    std::vector<std::uint32_t> starts(keys + 1);
    for (const Spike spike : spikes) ++starts[key(spike) + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
}

}  // namespace

void SpikeSorter::sort(std::span<const Spike> spikes, std::uint32_t neuron_count, Block block, double dt) {
    // A radix sort by the digits of the neuron, lowest first, and then by the step.
    constexpr std::uint32_t digit_bits = 11;
    constexpr std::uint32_t digits = 1U << digit_bits;
    for (std::uint32_t shift = 0; shift < std::bit_width(neuron_count - 1); shift += digit_bits) {
        const auto digit = [shift](Spike spike) { return (spike.neuron >> shift) % digits; };
        std::vector<std::uint32_t> places = starts_by(spikes, digits, digit);
        spare_.resize(spikes.size());
        for (const Spike spike : spikes) spare_[places[digit(spike)]++] = spike;
        sorted_.swap(spare_);
        spikes = sorted_;
    }

    const auto step = [&](Spike spike) { return std::min(spike.step, block.count); };
    std::vector<std::uint32_t> places = starts_by(spikes, std::size_t{block.count} + 1, step);
    times_.resize(places[block.count]);
    for (std::uint32_t i = 0; i < block.count; ++i) {
        std::fill(times_.begin() + places[i], times_.begin() + places[i + 1],
                  static_cast<double>(block.first + i) * dt);
    }
    neurons_.resize(times_.size());
    for (const Spike spike : spikes) {
        if (spike.step < block.count) neurons_[places[spike.step]++] = spike.neuron;
    }
}

}  // namespace nefsim::run
