#include "run/spikes.hpp"

#include <algorithm>
#include <numeric>

namespace nefsim::run {

void SpikeSorter::sort(std::span<const Spike> spikes, std::uint32_t neuron_count, Block block, double dt) {
    // A counting sort into buckets of one step and a range of neurons, a few spikes each. Kernels append short runs
    // that are in order and nearly step by step, so this stays in the cache and leaves most buckets sorted.
    std::uint32_t shift = 0;
    const auto ranges = [&] { return (std::size_t{neuron_count - 1} >> shift) + 1; };
    while (ranges() > 1 && ranges() * block.count > spikes.size() / 2) ++shift;
    const std::size_t per_step = ranges();
    const auto bucket = [&](Spike spike) { return spike.step * per_step + (std::size_t{spike.neuron} >> shift); };

    ends_.assign(per_step * block.count + 1, 0);
    for (const Spike spike : spikes) {
        if (spike.step < block.count) ++ends_[bucket(spike) + 1];
    }
    std::partial_sum(ends_.begin(), ends_.end(), ends_.begin());
    neurons_.resize(ends_.back());
    times_.resize(ends_.back());
    for (const Spike spike : spikes) {
        if (spike.step < block.count) neurons_[ends_[bucket(spike)]++] = spike.neuron;
    }

    std::uint32_t first = 0;
    for (std::uint32_t step = 0; step < block.count; ++step) {
        const std::span ends(&ends_[step * per_step], per_step);
        std::fill(times_.begin() + first, times_.begin() + ends.back(), static_cast<double>(block.first + step) * dt);
        for (const std::uint32_t end : ends) {
            const std::span part(neurons_.data() + first, end - first);
            if (!std::ranges::is_sorted(part)) std::ranges::sort(part);
            first = end;
        }
    }
}

}  // namespace nefsim::run
