#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <future>
#include <memory>
#include <optional>
#include <utility>

#include "app/output.hpp"
#include "support/counts.hpp"
#include "support/progress.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::app {
namespace {

constexpr double redraw_seconds = 0.1;
constexpr const char* erase_line = "\r\x1b[K";

void draw(std::string line) {
    line.resize(
        std::min(line.size(), terminal_columns(STDERR_FILENO).value_or(80) - 1));  // a wrapped line could not be erased
    std::fputs((erase_line + line).c_str(), stderr);
}

struct SetUpLine {
    bool is_drawn = false;
    Progress progress{[this] {
        if (std::exchange(is_drawn, false)) draw("");
    }};
    Progress::Scope scope{&progress};
    std::promise<void> ended;
    std::future<void> drawing = std::async(std::launch::async, [this, end = ended.get_future()] {
        using namespace std::chrono_literals;
        for (auto pause = 1000ms; end.wait_for(pause) == std::future_status::timeout; pause = 100ms) {
            progress.show([this](const std::string& text) {
                is_drawn = true;
                draw(text);
            });
        }
    });

    ~SetUpLine() { ended.set_value(); }
};

struct ProgressBar {
    std::optional<Stopwatch> clock;
    std::uint64_t first = 0;  // the count at which this process took the work up
    double drawn_at = 0;

    ~ProgressBar() {
        if (drawn_at > 0) std::fputs(erase_line, stderr);
    }
    void update(const char* unit, std::uint64_t done, std::uint64_t total);
};

void ProgressBar::update(const char* unit, std::uint64_t done, std::uint64_t total) {
    if (!clock) {
        clock.emplace();
        first = done;
    }
    const double elapsed = clock->seconds();
    if (done == first || elapsed < drawn_at + redraw_seconds) return;
    drawn_at = elapsed;

    constexpr std::size_t bar_width = 24;
    const double share = static_cast<double>(done) / static_cast<double>(total);
    const double left = elapsed * static_cast<double>(total - done) / static_cast<double>(done - first);
    draw(fmt::format("[{:<{}}] {:3.0f}%  {} left  {} {} of {}",
                     std::string(static_cast<std::size_t>(share * bar_width), '#'), bar_width, std::floor(share * 100),
                     describe_seconds(std::ceil(left)), unit, describe_count(done), describe_count(total)));
}

}  // namespace

std::function<void(std::uint64_t, std::uint64_t)> progress_bar(const char* unit) {
    if (isatty(STDERR_FILENO) == 0) return nullptr;
    return std::bind_front(&ProgressBar::update, std::make_shared<ProgressBar>(), unit);
}

std::shared_ptr<void> show_set_up() { return isatty(STDERR_FILENO) == 0 ? nullptr : std::make_shared<SetUpLine>(); }

}  // namespace nefsim::app
