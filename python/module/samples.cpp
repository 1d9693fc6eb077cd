#include "python/module/samples.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace nefsim::python {
namespace {

template <class Real>
void append(const std::vector<std::byte>& block, std::size_t first, std::size_t end, std::vector<double>& values) {
    const auto* all = reinterpret_cast<const Real*>(block.data());
    values.insert(values.end(), all + first, all + end);
}

}  // namespace

Samples::Samples(const plan::Plan& plan) : real_bytes_(plan.real_bytes()) {
    for (const plan::ProbeBuffer& buffer : plan.probes) {
        places_[buffer.probe.name] = probes_.size();
        probes_.push_back({buffer.probe.shape});
    }
}

void Samples::add_rows(std::size_t probe, std::span<const std::byte> rows, std::span<const double> times) {
    Block block{.bytes = {rows.begin(), rows.end()}, .rows = times.size()};
    if (keeps_times_) block.times.assign(times.begin(), times.end());
    const std::scoped_lock lock(mutex_);
    probes_[probe].blocks.push_back(std::move(block));
}

void Samples::add_events(std::size_t /*probe*/, std::span<const double> /*times*/,
                         std::span<const std::uint32_t> /*neurons*/) {
    throw std::logic_error("Nengo has no probes of events");
}

std::size_t Samples::Block::rows_until(double time) const {
    return times.empty() ? rows : std::min<std::size_t>(rows, std::ranges::upper_bound(times, time) - times.begin());
}

Array Samples::take(const std::string& probe, double time) {
    const std::scoped_lock lock(mutex_);
    Probe& held = probes_[places_.at(probe)];
    const std::size_t width = element_count(held.shape);
    Array rows{held.shape, {}};
    std::size_t count = 0;
    for (const Block& block : held.blocks) count += block.rows_until(time) - block.taken;
    rows.shape.insert(rows.shape.begin(), count);
    rows.values.reserve(count * width);
    for (Block& block : held.blocks) {
        const std::size_t first = std::exchange(block.taken, block.rows_until(time));
        (real_bytes_ == sizeof(float) ? append<float> : append<double>)(block.bytes, first * width, block.taken * width,
                                                                        rows.values);
        if (block.taken == block.rows) block = {};
    }
    std::erase_if(held.blocks, [](const Block& block) { return block.rows == 0; });
    return rows;
}

void Samples::drop_after(double time) {
    const std::scoped_lock lock(mutex_);
    for (Probe& probe : probes_) {
        if (!probe.blocks.empty()) probe.blocks.back().rows = probe.blocks.back().rows_until(time);
    }
}

}  // namespace nefsim::python
