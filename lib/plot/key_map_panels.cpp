#include <fmt/format.h>

#include "plot/condense.hpp"
#include "plot/sweep_panels.hpp"

namespace nefsim::plot {
namespace {

Panel key_map(Study& study, const stats::Metric& metric, std::size_t column, const Levels& across, const Levels& down) {
    const std::string element = metric.columns == 1 ? "" : metric.label_text(column);
    Panel panel{metric.name + element, "", Axis::naming(across.title(), across.labels()),
                Axis::naming(down.title(), down.labels())};
    const stats::Conditions conditions = study.conditions({study.across, study.down}, panel);
    HeatMap& map = panel.map.emplace(HeatMap{
        down.size(), across.size(), std::vector<double>(down.size() * across.size(), NAN), panel.x.low, panel.x.high});
    map.shows_values = map.cells.size() <= 2500;
    std::vector<Point> timed_out;
    for (const stats::Condition& condition : conditions.all()) {
        const std::size_t x = across.of_run[condition.first_run];
        const std::size_t y = down.of_run[condition.first_run];
        map.cells[y * map.columns + x] = conditions.moments(condition, metric, column).mean();
        if (std::ranges::any_of(condition.used, [&](std::size_t run) { return study.runs.has_timed_out(run); }))
            timed_out.push_back({static_cast<double>(x) + 0.36, static_cast<double>(y) + 0.3});
    }
    fit_scale(map, label_of(study, metric.name, element));
    add_timed_out(panel, timed_out, 0xe8541e);
    if (!timed_out.empty())
        panel.legend.back() = {"includes runs that timed out", panel.series.back().colour, Series::Style::crosses};
    return panel;
}

}  // namespace

std::vector<Panel> key_map_panels(Study& study, const stats::Metric& metric) {
    const Levels across({study.across}, study.runs.size());
    const Levels down({study.down}, study.runs.size());
    if (across.size() > area_width || down.size() > area_height) {
        throw Error(
            Exit::bad_input,
            fmt::format("{} has {} values and {} has {}, too many for a heat map\nit can have {} across and {} up",
                        across.title(), across.size(), down.title(), down.size(), area_width, area_height));
    }
    std::vector<Panel> panels;
    for (std::size_t column = 0, end = study.columns_to_draw(metric); column < end; ++column)
        panels.push_back(key_map(study, metric, column, across, down));
    return panels;
}

}  // namespace nefsim::plot
