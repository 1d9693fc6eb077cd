#include "app/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "app/output.hpp"
#include "support/counts.hpp"

namespace nefsim::app {
namespace {

constexpr double redraw_seconds = 0.1;
constexpr const char* erase_line = "\r\x1b[K";

std::size_t terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(const char* unit) : unit_(unit), has_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
    if (drawn_at_ > 0) std::fputs(erase_line, stderr);
}

void ProgressBar::update(std::uint64_t done, std::uint64_t total) {
    if (!has_terminal_) return;
    if (!clock_) {
        clock_.emplace();
        first_ = done;
    }
    const double elapsed = clock_->seconds();
    if (done == first_ || elapsed < drawn_at_ + redraw_seconds) return;
    drawn_at_ = elapsed;

    constexpr std::size_t bar_width = 24;
    const double share = static_cast<double>(done) / static_cast<double>(total);
    const double left = elapsed * static_cast<double>(total - done) / static_cast<double>(done - first_);
    std::string line =
        fmt::format("[{:<{}}] {:3.0f}%  {} left  {} {} of {}",
                    std::string(static_cast<std::size_t>(share * bar_width), '#'), bar_width, std::floor(share * 100),
                    describe_seconds(std::ceil(left)), unit_, describe_count(done), describe_count(total));
    line.resize(std::min(line.size(), terminal_columns() - 1));  // a wrapped line could not be erased
    std::fputs((erase_line + line).c_str(), stderr);
}

}  // namespace nefsim::app
