#include "plot/figure.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "plot/raster.hpp"
#include "plot/run_panels.hpp"
#include "plot/svg.hpp"
#include "plot/sweep_panels.hpp"
#include "support/output_file.hpp"

namespace nefsim::plot {
namespace {

using results::Result;
using results::RunStatus;

/// Says what is missing, since a figure travels without its result.
std::string title_of(const Result& result) {
    const auto& inputs = result.source().inputs;
    std::string title = std::filesystem::path(inputs.empty() ? result.path() : inputs[0].name).stem();
    if (result.sweep() == nullptr) {
        if (result.status() == results::Status::complete) return title;
        return fmt::format("{} ({} at {:.10g} s)", title, to_text(result.status()), result.end_of(0));
    }
    if (result.is_one_run()) {
        const std::size_t slot = result.slots()[0];
        const bool has_failed = result.outcomes()[slot].status == RunStatus::failed;
        title += fmt::format("{}: run {}", has_failed ? " (failed)" : "", result.sweep()->first_run + slot);
        for (const results::KeyColumn& key : result.sweep()->keys)
            title += fmt::format(", {} = {}", key.name, key.text(slot));
        return title;
    }
    const results::Tally tally(result.outcomes());
    if (result.sweep()->shards > 1)
        title += fmt::format(", shard {}/{}", result.sweep()->shard, result.sweep()->shards);
    if (tally.complete == tally.runs) return title;
    if (tally.failed > 0) title += fmt::format(", {} failed", tally.failed);
    if (tally.pending() > 0) title += fmt::format(", {} unfinished", tally.pending());
    return fmt::format("{}: {} of {} runs are drawn", title, tally.complete, tally.runs);
}

Panel sweep_panel(const Result& result, const results::StoredProbe& probe, std::span<const std::size_t> slots,
                  const Grouping& grouping) {
    if (slots.empty() || (!probe.has_events() && probe.width() == 0)) return run_panel({result, probe, {}});
    if (probe.meaning.kind == results::ProbeKind::metric) return metric_panel({result, probe, slots}, grouping);
    const results::StoredProbe own = without_padding(result, probe, slots[0]);
    const Subject first(result, own, slots.first(1));
    if (probe.width() <= colour_count && !holds_spikes(first)) return course_panel({result, probe, slots}, grouping);
    Panel panel = run_panel(first);
    panel.note = fmt::format("run {} only{}{}", result.sweep()->first_run + slots[0], panel.note.empty() ? "" : "; ",
                             panel.note);
    return panel;
}

}  // namespace

Figure draw(const Result& result, const std::string& against) {
    if (result.outcomes().empty())
        throw Error(Exit::bad_input, fmt::format("the shard '{}' has no runs", result.path()));
    if (result.probes().empty()) {
        throw Error(Exit::bad_input, fmt::format("'{}' has no probes to plot\nadd one to the model", result.path()));
    }
    if (result.is_one_run() && !against.empty()) {
        throw Error(Exit::bad_input, "--against needs all the runs of a sweep");
    }
    std::optional<Grouping> grouping;
    if (!result.is_one_run()) grouping.emplace(result, against);
    std::vector<std::size_t> complete = result.slots();
    std::erase_if(complete, [&](std::size_t slot) { return result.outcomes()[slot].status != RunStatus::complete; });

    std::vector<Panel> panels;
    for (const results::StoredProbe& probe : result.probes()) {
        if (panels.size() == Figure::most_panels) break;
        panels.push_back(grouping ? sweep_panel(result, probe, complete, *grouping)
                                  : run_panel({result, probe, result.slots()}));
        panels.back().title = probe.name;
    }
    return {to_svg(title_of(result), panels), panels.size()};
}

void check_figure_path(const std::string& path, const Result& result, bool force) {
    refuse_extensions(path, {".png", ".pdf", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".eps", ".ps", ".csv", ".json"},
                      "SVG", "name it .svg; rsvg-convert or Inkscape makes a PNG or PDF of it");
    check_output_path(path, {"the figure", "a figure by nefsim", result.files(), force},
                      first_line(path, svg_mark.size()) == svg_mark);
}

}  // namespace nefsim::plot
