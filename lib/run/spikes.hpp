#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "run/schedule.hpp"

namespace nefsim::run {

/// An event as a kernel stores it.
struct Spike {
    std::uint32_t step = 0;  // in its block, from 0
    std::uint32_t neuron = 0;
};

/// Orders a block's spikes by time and then neuron. It keeps its memory from block to block.
class SpikeSorter {
public:
    /// Leaves out spikes that come after the end of `block`. Every neuron is below `neuron_count`.
    void sort(std::span<const Spike> spikes, std::uint32_t neuron_count, Block block, double dt);

    std::span<const double> times() const { return times_; }
    std::span<const std::uint32_t> neurons() const { return neurons_; }

private:
    std::vector<std::uint32_t> ends_;  // of each bucket
    std::vector<double> times_;
    std::vector<std::uint32_t> neurons_;
};

}  // namespace nefsim::run
