#pragma once
#include <cstddef>
#include <cstdint>
#include <span>

namespace nefsim::run {

/// Takes a run's samples in order of time. Probes are numbered as in `Plan::probes`. The memory that a call shows is
/// reused afterwards.
class SampleSink {
public:
    virtual ~SampleSink() = default;

    /// One row of reals, in the run's precision, for each of `times`.
    virtual void add_rows(std::size_t probe, std::span<const std::byte> rows, std::span<const double> times) = 0;
    virtual void add_events(std::size_t probe, std::span<const double> times,
                            std::span<const std::uint32_t> neurons) = 0;
};

}  // namespace nefsim::run
