#pragma once
#include <mutex>

#include "plan/plan.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::run {

/// Chooses how many steps the next block has: as many as possible, but few enough that a signal is answered soon and
/// that event buffers seldom overflow. Any thread may call it.
class Pacer {
public:
    explicit Pacer(const plan::Plan& plan);

    std::uint32_t next_steps() const;
    double now() const { return clock_.seconds(); }

    /// A block that was queued at the time `queued_at` has just ended. Returns the seconds that it had the device.
    double block_ended(std::uint32_t steps, double queued_at);
    /// A block filled this share of its fullest event buffer.
    void events_filled(std::uint32_t steps, double share);

private:
    std::uint32_t within_limits(double steps) const;

    mutable std::mutex mutex_;
    Stopwatch clock_;
    std::uint32_t most_steps_;
    bool is_fixed_;  // by --prealloc
    std::uint32_t steps_by_time_;
    std::uint32_t steps_by_events_;
    double last_end_ = 0;
};

}  // namespace nefsim::run
