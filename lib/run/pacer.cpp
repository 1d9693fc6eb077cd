#include "run/pacer.hpp"

#include <algorithm>

namespace nefsim::run {
namespace {

constexpr double first_block_seconds = 0.005;  // the plan's estimate may be ten times off
constexpr double block_seconds = 0.05;         // two blocks are under way when a signal comes
constexpr double largest_growth = 16;
constexpr double event_headroom = 0.75;

}  // namespace

Pacer::Pacer(const plan::Plan& plan)
    : most_steps_(plan.block_steps),
      is_fixed_(plan.options.block_steps != 0),
      steps_by_time_(is_fixed_ ? most_steps_ : within_limits(first_block_seconds / std::max(plan.step_seconds, 1e-6))),
      steps_by_events_(most_steps_) {}

std::uint32_t Pacer::within_limits(double steps) const {
    return static_cast<std::uint32_t>(std::clamp<double>(steps, 1, most_steps_));
}

std::uint32_t Pacer::next_steps() const {
    const std::scoped_lock lock(mutex_);
    return std::min(steps_by_time_, steps_by_events_);
}

double Pacer::block_ended(std::uint32_t steps, double queued_at) {
    const std::scoped_lock lock(mutex_);
    const double end = now();
    const double seconds = end - std::max(queued_at, last_end_);
    last_end_ = end;
    if (!is_fixed_ && steps > 0) {
        steps_by_time_ = within_limits(steps * block_seconds / std::max(seconds, block_seconds / largest_growth));
    }
    return seconds;
}

void Pacer::events_filled(std::uint32_t steps, double share) {
    const std::scoped_lock lock(mutex_);
    const double fitting = share > 0 ? steps * event_headroom / share : most_steps_;
    steps_by_events_ = within_limits(std::min(fitting, share > 1 ? steps / 2.0 : 2.0 * steps_by_events_));
}

}  // namespace nefsim::run
