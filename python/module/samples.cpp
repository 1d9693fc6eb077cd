#include "python/module/samples.hpp"

#include <stdexcept>
#include <utility>

namespace nefsim::python {
namespace {

template <class Real>
void append(const std::vector<std::byte>& block, std::vector<double>& values) {
    const auto* first = reinterpret_cast<const Real*>(block.data());
    values.insert(values.end(), first, first + block.size() / sizeof(Real));
}

}  // namespace

Samples::Samples(const plan::Plan& plan) : real_bytes_(plan.real_bytes()) {
    for (const plan::ProbeBuffer& buffer : plan.probes) {
        places_[buffer.probe.name] = probes_.size();
        probes_.push_back({buffer.probe.shape});
    }
}

void Samples::add_rows(std::size_t probe, std::span<const std::byte> rows, std::span<const double> times) {
    std::vector<std::byte> block(rows.begin(), rows.end());
    const std::scoped_lock lock(mutex_);
    probes_[probe].blocks.push_back(std::move(block));
    probes_[probe].rows += times.size();
}

void Samples::add_events(std::size_t /*probe*/, std::span<const double> /*times*/,
                         std::span<const std::uint32_t> /*neurons*/) {
    throw std::logic_error("Nengo has no probes of events");
}

Array Samples::take(const std::string& probe) {
    const std::scoped_lock lock(mutex_);
    Probe& held = probes_[places_.at(probe)];
    Array rows{held.shape, {}};
    rows.shape.insert(rows.shape.begin(), std::exchange(held.rows, 0));
    rows.values.reserve(element_count(rows.shape));
    for (std::vector<std::byte>& block : held.blocks) {
        (real_bytes_ == sizeof(float) ? append<float> : append<double>)(std::exchange(block, {}), rows.values);
    }
    held.blocks.clear();
    return rows;
}

}  // namespace nefsim::python
