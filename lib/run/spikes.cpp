#include "run/spikes.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "support/threads.hpp"

namespace nefsim::run {

void SpikeSorter::sort(std::span<const Spike> spikes, std::uint32_t neuron_count, Block block, double dt) {
    // A counting sort into buckets of one step and a range of neurons, a few spikes each. Kernels append short runs
    // that are in order and nearly step by step, so this stays in the cache and leaves most buckets sorted.
    std::uint32_t shift = 0;
    const auto ranges = [&] { return (std::size_t{neuron_count - 1} >> shift) + 1; };
    while (ranges() > 1 && ranges() * block.count > spikes.size() / 2) ++shift;
    const std::size_t per_step = ranges();
    const auto bucket = [&](Spike spike) { return spike.step * per_step + (std::size_t{spike.neuron} >> shift); };

    // Each thread has some steps, and looks only at the stretch of the list in which those occur.
    constexpr std::size_t spikes_worth_a_thread = 50'000, most_threads = 8;
    const std::size_t threads =
        std::clamp<std::size_t>(spikes.size() / spikes_worth_a_thread, 1, std::min(core_count(), most_threads));
    const auto for_each_part = [&](auto work) {
        const auto one = [&](std::size_t part) {
            const std::size_t first = block.count * part / threads, end = block.count * (part + 1) / threads;
            work(part, first, end, [=](Spike spike) { return spike.step >= first && spike.step < end; });
        };
        threads == 1 ? one(0) : on_threads(threads, one);
    };
    std::vector<std::span<const Spike>> stretches(threads);
    std::vector<std::uint32_t> starts(threads + 1);
    ends_.resize(per_step * block.count);
    for_each_part([&](std::size_t part, std::size_t first, std::size_t end, auto is_own) {
        std::fill(ends_.data() + first * per_step, ends_.data() + end * per_step, 0);
        const auto begin = std::ranges::find_if(spikes, is_own);
        stretches[part] = {begin, std::find_if(spikes.rbegin(), std::reverse_iterator(begin), is_own).base()};
        for (const Spike spike : stretches[part]) {
            if (is_own(spike)) ++ends_[bucket(spike)];
        }
        starts[part + 1] = std::reduce(ends_.data() + first * per_step, ends_.data() + end * per_step);
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    neurons_.resize(starts.back());
    times_.resize(starts.back());

    for_each_part([&](std::size_t part, std::size_t first, std::size_t end, auto is_own) {
        std::uint32_t next = starts[part];
        for (std::uint32_t& count : std::span(ends_).subspan(first * per_step, (end - first) * per_step))
            next += std::exchange(count, next);
        for (const Spike spike : stretches[part]) {
            if (is_own(spike)) neurons_[ends_[bucket(spike)]++] = spike.neuron;
        }
        next = starts[part];
        for (std::size_t step = first; step < end; ++step) {
            const std::span ends(&ends_[step * per_step], per_step);
            std::fill(times_.begin() + next, times_.begin() + ends.back(),
                      static_cast<double>(block.first + step) * dt);
            for (const std::uint32_t bucket_end : ends) {
                const std::span some(neurons_.data() + next, bucket_end - next);
                if (!std::ranges::is_sorted(some)) std::ranges::sort(some);
                next = bucket_end;
            }
        }
    });
}

}  // namespace nefsim::run
