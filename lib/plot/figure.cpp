#include "plot/figure.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "plot/formats.hpp"
#include "plot/page.hpp"
#include "plot/raster.hpp"
#include "plot/run_panels.hpp"
#include "plot/sweep_panels.hpp"
#include "support/counts.hpp"
#include "support/letters.hpp"
#include "support/output_file.hpp"

namespace nefsim::plot {
namespace {

using results::Result;

constexpr std::size_t most_panels = 60;

/// Says which run it is and what is missing, since a figure travels without its result.
std::string caption_of_run(const Result& result) {
    if (result.sweep() == nullptr) {
        if (result.status() == results::Status::complete) return "";
        return fmt::format("Unfinished: {} at {:.10g} s.", to_text(result.status()), result.end_of(0));
    }
    const std::size_t slot = result.slots()[0];
    std::string caption = fmt::format("Run {}", result.sweep()->first_run + slot);
    for (const results::KeyColumn& key : result.sweep()->keys)
        caption += fmt::format(", {} = {:.60}", key.name, key.text(slot));
    if (result.status() == results::Status::failed) return caption + ". It failed.";
    return caption +
           (!result.stopped() && results::sets_top_key(result.source().model, "stop") ? ". It timed out." : ".");
}

std::vector<Panel> sweep_panels(Study& study, const results::StoredProbe& probe) {
    const Result& result = study.result;
    const std::span<const std::size_t> slots = study.slots;
    if (slots.empty() || (!probe.has_events() && probe.width() == 0)) return {run_panel({result, probe, {}})};
    const stats::Metric* metric = study.runs.find_metric(probe.name);
    if (metric != nullptr && study.request.histogram) return histogram_panels(study, *metric);
    if (metric != nullptr && study.down != nullptr) return key_map_panels(study, *metric);
    if (metric != nullptr && (!metric->has_parts || metric->width <= colour_count)) return curve_panels(study, *metric);
    const results::StoredProbe own = without_padding(result, probe, slots[0]);
    const Subject first(result, own, slots.first(1));
    if (probe.width() <= colour_count && !holds_spikes(first)) return course_panels(study, {result, probe, slots});
    Panel panel = run_panel(first);
    panel.note = fmt::format("run {} only{}{}", result.sweep()->first_run + slots[0], panel.note.empty() ? "" : "; ",
                             panel.note);
    return {panel};
}

}  // namespace

Figure draw(const Result& result, const Request& request) {
    std::optional<Study> study;
    if (!result.is_one_run()) study.emplace(result, request);
    const bool has_search = study && study->fit && study->fit->generations() > 0;
    if (result.outcomes().empty() && !has_search)
        throw Error(Exit::bad_input, fmt::format("'{}' has no runs", result.path()));
    if (result.probes().empty() && !has_search) {
        throw Error(Exit::bad_input, fmt::format("'{}' has no probes to plot\nadd one to the model", result.path()));
    }
    Figure figure;
    Page page{.title = request.title, .size = request.size};
    std::size_t drawn = 0;
    for (const results::StoredProbe& probe : result.probes()) {
        if (page.panels.size() >= most_panels) break;
        if (study && !study->shows(probe)) continue;
        std::ranges::move(study ? sweep_panels(*study, probe) : std::vector{run_panel({result, probe, result.slots()})},
                          std::back_inserter(page.panels));
        drawn = static_cast<std::size_t>(&probe - result.probes().data()) + 1;
    }
    for (Panel& panel : page.panels) {
        if (!request.x_label.empty()) panel.x.label = request.x_label;
        if (!request.y_label.empty()) panel.y.label = request.y_label;
    }
    if (study) figure.warnings = study->warnings;
    if (page.panels.size() >= most_panels && drawn < result.probes().size()) {
        figure.warnings.push_back({{},
                                   fmt::format("only the first {} of {} are drawn\nchoose others with --probe", drawn,
                                               counted(result.probes().size(), "probe"))});
    }
    if (has_search && !request.histogram && (!request.has_chosen_probes || page.panels.empty()))
        page.panels.push_back(loss_panel(*study->fit));
    if (page.panels.empty())
        throw Error(Exit::bad_input, fmt::format("'{}' has no metric to draw\ngive a probe \"reduce\"", result.path()));
    page.caption = study ? study->caption() : caption_of_run(result);
    figure.drawing = lay_out(page);
    figure.panels = page.panels.size();
    return figure;
}

void check_figure_path(const std::string& path, const std::vector<std::string>& in_use, bool force) {
    check_output_path(path, {"the figure", "a figure by nefsim", in_use, force}, is_figure(path));
}

void write_figure(const std::string& path, const Drawing& drawing) {
    const std::string extension = lower_case(std::filesystem::path(path).extension().string());
    write_file(path, extension == ".png" ? to_png(drawing) : extension == ".pdf" ? to_pdf(drawing) : to_svg(drawing));
}

}  // namespace nefsim::plot
