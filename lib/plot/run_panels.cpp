#include "plot/run_panels.hpp"

#include "plot/condense.hpp"
#include "plot/raster.hpp"

namespace nefsim::plot {
namespace {

using results::SampleCursor;

constexpr const char* peak_note = "each pixel shows its most extreme value";

std::string element_label(const Subject& subject) {
    return subject.probe.sample_shape.size() > 1 ? "element, row by row" : "index";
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
        panel.series.push_back({Series::Style::line, i, points});
        if (subject.extent.times.count <= most_marked) panel.series.push_back({Series::Style::marks, i, points});
    }
    if (traces.size() > 1) {
        panel.legend_title = "index";
        panel.legend = subject.element_names();
    }
    return panel;
}

/// A sample fills the time since the one before.
Panel heat_map(const Subject& subject) {
    const std::size_t width = subject.probe.width();
    Panel panel{.x = subject.time_axis(), .y = Axis::counting(element_label(subject), width)};
    const Axis covered{"", panel.x.low, subject.extent.times.greatest};
    const std::size_t columns = panel.x.part(covered.high, area_width) + 1;
    PeakGrid grid(width, columns);
    std::size_t column = 0;
    for (SampleCursor sample = subject.samples(); sample.next();) {
        const std::span<const double> values = sample.values();
        for (std::size_t i = 0; i < width; ++i) grid.add(i, column, values[i]);
        column = covered.part(sample.time() * results::same_time, columns);
    }
    if (grid.is_condensed()) panel.note = peak_note;
    panel.map = grid.finish(subject.quantity(), covered.low, covered.high);
    return panel;
}

Panel bars(const Subject& subject, std::span<const double> values) {
    const results::Range& range = subject.extent.values;
    Panel panel{.x = Axis::around(subject.quantity(), std::min(range.least, 0.0), std::max(range.greatest, 0.0)),
                .y = Axis::naming(values.size() > 1 ? "index" : "", subject.element_names()),
                .series = {{Series::Style::bars}}};
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (std::isfinite(values[i])) panel.series[0].points.push_back({values[i], static_cast<double>(i)});
    }
    return panel;
}

Panel profile(const Subject& subject, std::span<const double> values) {
    Panel panel{.x = Axis::counting(element_label(subject), values.size()), .y = subject.value_axis()};
    Trace trace;
    for (std::size_t i = 0; i < values.size(); ++i) {
        trace.add(i * Trace::columns / values.size(), {static_cast<double>(i), values[i]});
    }
    panel.series = {{Series::Style::line, 0, trace.finish()}};
    return panel;
}

Panel matrix(const Subject& subject, std::span<const double> values) {
    const std::size_t rows = subject.probe.sample_shape[0];
    const std::size_t columns = subject.probe.sample_shape[1];
    Panel panel{.x = Axis::counting("column", columns), .y = Axis::counting("row", rows)};
    const std::size_t pixels = std::min(columns, area_width);
    PeakGrid grid(rows, pixels);
    for (std::size_t i = 0; i < values.size(); ++i) grid.add(i / columns, i % columns * pixels / columns, values[i]);
    if (grid.is_condensed()) panel.note = peak_note;
    panel.map = grid.finish(subject.quantity(), panel.x.low, panel.x.high);
    return panel;
}

Panel only_sample(const Subject& subject) {
    SampleCursor sample = subject.samples();
    if (!sample.next()) throw subject.result.damaged("it changed while it was read");
    if (subject.probe.width() <= colour_count) return bars(subject, sample.values());
    return subject.probe.sample_shape.size() == 2 ? matrix(subject, sample.values())
                                                  : profile(subject, sample.values());
}

}  // namespace

Panel run_panel(const Subject& subject) {
    if (holds_spikes(subject)) return raster(subject);
    if (subject.extent.values.empty())
        return {.note = "no samples", .x = subject.time_axis(), .y = subject.value_axis()};
    if (subject.extent.times.count == 1) return only_sample(subject);
    return subject.probe.width() <= colour_count ? lines(subject) : heat_map(subject);
}

}  // namespace nefsim::plot
