#include "app/sweep_report.hpp"

#include <fmt/format.h>

#include "app/output.hpp"
#include "run/signals.hpp"
#include "support/counts.hpp"

namespace nefsim::app {

std::string describe_sweep(const std::string& output, const results::Tally& tally) {
    std::string text = fmt::format("{}: {} of {} complete", printable(output), describe_count(tally.complete),
                                   counted(tally.runs, "run"));
    if (tally.stopped > 0) text += fmt::format(" ({} by the stop condition)", describe_count(tally.stopped));
    if (tally.failed > 0) text += fmt::format(", {} failed", describe_count(tally.failed));
    if (tally.pending() > 0) text += fmt::format(", {} left for --resume", describe_count(tally.pending()));
    return text;
}

std::vector<Json::Field> sweep_fields(const std::string& output, const results::Tally& tally) {
    return {{"status", results::to_text(tally.status())},
            {"output", output},
            {"runs", tally.runs},
            {"complete", tally.complete},
            {"failed", tally.failed},
            {"pending", tally.pending()},
            {"stopped", tally.stopped},
            {"steps", tally.steps}};
}

int sweep_exit_code(const results::Tally& tally) {
    if (tally.pending() > 0) return run::signal_exit_base + run::stop_signal();
    if (tally.failed == 0) return 0;
    print_error(to_text(Problem{{},
                                fmt::format("{} of {} failed; /runs/status and --summary say which",
                                            describe_count(tally.failed), counted(tally.runs, "run"))}));
    return static_cast<int>(Exit::bad_value);
}

Option summary_option() {
    return {"--summary", "CSV", "Also writes a row for each run: its values, status and metrics"};
}

}  // namespace nefsim::app
