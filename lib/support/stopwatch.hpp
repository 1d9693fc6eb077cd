#pragma once
#include <chrono>

namespace nefsim {

/// Wall time since it was made, or since the last lap.
class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
    double lap() {
        const Clock::time_point previous = start_;
        start_ = Clock::now();
        return std::chrono::duration<double>(start_ - previous).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

}  // namespace nefsim
