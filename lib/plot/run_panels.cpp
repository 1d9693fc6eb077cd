#include "plot/run_panels.hpp"

#include "plot/colours.hpp"
#include "plot/condense.hpp"
#include "plot/levels.hpp"
#include "plot/raster.hpp"

namespace nefsim::plot {
namespace {

using results::SampleCursor;

constexpr std::size_t most_named = 24;  // on an axis

Axis element_axis(const Subject& subject) {
    const results::StoredProbe& probe = subject.probe;
    if (!probe.meaning.labels.empty() && probe.width() <= most_named) return Axis::naming("", probe.meaning.labels);
    return Axis::counting(probe.sample_shape.size() > 1 ? "element, row by row" : "index", probe.width());
}

Panel lines(const Subject& subject) {
    Panel panel{.x = subject.time_axis(), .y = subject.value_axis()};
    std::vector<Trace> traces(subject.probe.width());
    for (SampleCursor sample = subject.samples(); sample.next();) {
        const std::size_t column = panel.x.part(sample.time(), Trace::columns);
        for (std::size_t i = 0; i < traces.size(); ++i) traces[i].add(column, {sample.time(), sample.values()[i]});
    }
    constexpr std::uint64_t most_marked = 30;
    for (std::size_t i = 0; i < traces.size(); ++i) {
        const std::vector<Point> points = traces[i].finish();
        panel.series.push_back({Series::Style::line, series_colour(i), points});
        if (subject.extent.times.count <= most_marked)
            panel.series.push_back({Series::Style::marks, series_colour(i), points});
    }
    Colouring{Levels({}, 1), subject.element_names()}.add_legend(panel);
    return panel;
}

/// A sample fills the time since the one before.
Panel heat_map(const Subject& subject) {
    const std::size_t width = subject.probe.width();
    Panel panel{.x = subject.time_axis(), .y = element_axis(subject)};
    const Axis covered{"", panel.x.low, subject.extent.times.greatest};
    const std::size_t columns = panel.x.part(covered.high, area_width) + 1;
    CellGrid grid(width, columns);
    std::size_t column = 0;
    for (SampleCursor sample = subject.samples(); sample.next();) {
        const std::span<const double> values = sample.values();
        for (std::size_t i = 0; i < width; ++i) grid.add(i, column, values[i]);
        column = covered.part(sample.time() * results::same_time, columns);
    }
    grid.finish(panel, subject.quantity(), covered.low, covered.high);
    return panel;
}

Panel bars(const Subject& subject, std::span<const double> values) {
    const results::Range& range = subject.extent.values;
    Panel panel{.x = Axis::around(subject.quantity(), std::min(range.least, 0.0), std::max(range.greatest, 0.0)),
                .y = Axis::naming("", values.size() > 1 ? subject.element_names() : std::vector<std::string>(1)),
                .series = {{Series::Style::bars, series_colour(0)}}};
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (std::isfinite(values[i])) panel.series[0].points.push_back({values[i], static_cast<double>(i)});
    }
    return panel;
}

Panel profile(const Subject& subject, std::span<const double> values) {
    Panel panel{.x = element_axis(subject), .y = subject.value_axis()};
    Trace trace;
    for (std::size_t i = 0; i < values.size(); ++i) {
        trace.add(i * Trace::columns / values.size(), {static_cast<double>(i), values[i]});
    }
    panel.series = {{Series::Style::line, series_colour(0), trace.finish()}};
    return panel;
}

Panel matrix(const Subject& subject, std::span<const double> values) {
    const std::size_t rows = subject.probe.sample_shape[0];
    const std::size_t columns = subject.probe.sample_shape[1];
    Panel panel{.x = Axis::counting("column", columns), .y = Axis::counting("row", rows)};
    const std::size_t pixels = std::min(columns, area_width);
    CellGrid grid(rows, pixels);
    for (std::size_t i = 0; i < values.size(); ++i) grid.add(i / columns, i % columns * pixels / columns, values[i]);
    grid.finish(panel, subject.quantity(), panel.x.low, panel.x.high);
    return panel;
}

Panel only_sample(const Subject& subject) {
    SampleCursor sample = subject.samples();
    if (!sample.next()) throw subject.result.damaged("it changed while it was read");
    if (subject.probe.width() <= (subject.probe.meaning.labels.empty() ? colour_count : most_named))
        return bars(subject, sample.values());
    return subject.probe.sample_shape.size() == 2 ? matrix(subject, sample.values())
                                                  : profile(subject, sample.values());
}

Panel content_of(const Subject& subject) {
    if (holds_spikes(subject)) return raster(subject);
    if (subject.extent.values.empty())
        return {.note = "no samples", .x = subject.time_axis(), .y = subject.value_axis()};
    if (subject.extent.times.count == 1) return only_sample(subject);
    return subject.probe.width() <= colour_count ? lines(subject) : heat_map(subject);
}

}  // namespace

Panel run_panel(const Subject& subject) {
    Panel panel = content_of(subject);
    panel.name = subject.probe.name;
    panel.is_wide = subject.probe.has_events() || subject.extent.times.count > 1;
    return panel;
}

}  // namespace nefsim::plot
