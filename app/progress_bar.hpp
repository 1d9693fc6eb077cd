#pragma once
#include <cstdint>
#include <optional>

#include "support/stopwatch.hpp"

namespace nefsim::app {

/// One line on standard error, if that is a terminal. It is erased at the end.
class ProgressBar {
public:
    /// `unit` is what it counts.
    explicit ProgressBar(const char* unit = "step");
    ~ProgressBar();
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;

    /// Cheap enough to call for every block. The first call starts the clock.
    void update(std::uint64_t done, std::uint64_t total);

private:
    const char* unit_;
    bool has_terminal_;
    std::optional<Stopwatch> clock_;
    std::uint64_t first_ = 0;  // the step at which this process took the run up
    double drawn_at_ = 0;
};

}  // namespace nefsim::app
