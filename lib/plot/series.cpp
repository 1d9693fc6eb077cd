#include "plot/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plot/colours.hpp"
#include "plot/formats.hpp"

namespace nefsim::plot {
namespace {

using Form = Path::Form;
using Style = Series::Style;

constexpr double mark_width = 3;

/// Two points for each offset, on either side of each of `centres`.
std::vector<Point> strokes_through(const std::vector<Point>& centres, std::initializer_list<Point> offsets) {
    std::vector<Point> ends;
    for (const auto [x, y] : centres) {
        for (const Point offset : offsets)
            ends.insert(ends.end(), {{x - offset.x, y - offset.y}, {x + offset.x, y + offset.y}});
    }
    return ends;
}

/// The styles that need no area. `points` are on the page.
void draw_points(const char* role, Style style, Colour colour, const std::vector<Point>& points, Layer& layer) {
    const auto add = [&](const char* own, Form form, std::vector<Point> at, double width, double opacity = 1) {
        layer.items.emplace_back(Path{role != nullptr ? role : own, form, std::move(at), colour, width, opacity});
    };
    switch (style) {
        case Style::band: return add("band", Form::area, points, 0, 0.22);
        case Style::dots: return add("dots", Form::dots, points, 2, 0.35);
        case Style::marks: return add("marks", Form::dots, points, mark_width + 0.4);
        case Style::crosses:
            return add("timed-out", Form::strokes, strokes_through(points, {{1.8, 1.8}, {1.8, -1.8}}), 0.7);
        case Style::whiskers:
            add("whiskers", Form::strokes, points, 0.7);
            return add("caps", Form::strokes, strokes_through(points, {{mark_width / 2, 0}}), 0.7);
        case Style::rings:
            for (const auto [x, y] : points) {  // open, so that the model shows through
                constexpr double half = 2.3;
                add("data", Form::line,
                    {{x - half, y - half},
                     {x + half, y - half},
                     {x + half, y + half},
                     {x - half, y + half},
                     {x - half, y - half}},
                    0.8);
            }
            return;
        default:
            return add("line", Form::line, points, role != nullptr ? 1.6 : points.size() > area_width / 2 ? 0.7 : 1.1);
    }
}

void draw_bars(const Series& series, const Area& area, Layer& layer) {
    const double thickness = std::min(0.7 * (area.y_of(0) - area.y_of(1)), 20.0);
    for (const auto [x, y] : series.points) {
        layer.items.emplace_back(Path{"bar",
                                      Form::strokes,
                                      {{area.x_of(0), area.y_of(y)}, {area.x_of(x), area.y_of(y)}},
                                      series.colour,
                                      thickness});
        layer.items.emplace_back(Text{.role = "value",
                                      .at = {area.x_of(std::max(x, 0.0)) + 3, area.y_of(y) + 2.5},
                                      .words = fmt::format("{:.4g}", x),
                                      .size = 7});
    }
}

void draw_cells(const HeatMap& map, const Area& area, Layer& layer) {
    const Point size{area.width() / static_cast<double>(map.columns), area.height() / static_cast<double>(map.rows)};
    std::vector<Text> values;
    for (std::size_t i = 0; i < map.cells.size(); ++i) {
        if (std::isnan(map.cells[i])) continue;
        const std::size_t row = i / map.columns;
        const Point centre{area.x_of(static_cast<double>(i % map.columns)), area.y_of(static_cast<double>(row))};
        const Colour colour = colour_of(map, map.cells[i]);
        // Cells overlap a little, or viewers would show seams.
        layer.items.emplace_back(
            Path{"cell", Form::strokes, strokes_through({centre}, {{size.x / 2 + 0.1, 0}}), colour, size.y + 0.2});
        const bool is_dark = (colour >> 8U & 0xFFU) < 150;
        values.push_back({"value",
                          {centre.x, centre.y + 2.2},
                          fmt::format("{:.3g}", map.cells[i]),
                          Text::Anchor::middle,
                          6,
                          is_dark ? paper : ink});
    }
    if (size.y > 8 && std::ranges::all_of(values, [&](const Text& text) { return width_of(text) < size.x - 2; }))
        layer.items.insert(layer.items.end(), values.begin(), values.end());
}

}  // namespace

void draw_series(const Series& series, const Area& area, Layer& layer) {
    if (series.points.empty()) return;
    if (series.style == Style::bars) return draw_bars(series, area, layer);
    const double shift = series.shift * mark_width * (series.style == Style::columns ? 2 : 1);
    std::vector<Point> points;
    for (const auto [x, y] : series.points) {
        if (series.style == Style::columns) points.push_back({area.x_of(x) + shift, area.y_of(0)});
        points.push_back({area.x_of(x) + shift, std::clamp(area.y_of(y), area.top, area.bottom)});
    }
    if (series.style == Style::columns) {
        layer.items.emplace_back(Path{"columns", Form::strokes, points, series.colour, 1.8 * mark_width});
    } else if (series.style == Style::spikes) {
        const double half = std::clamp(0.4 * (area.y_of(0) - area.y_of(1)), 0.3, 8.0);
        layer.items.emplace_back(
            Path{"spikes", Form::strokes, strokes_through(points, {{0, half}}), series.colour, 0.45});
    } else {
        draw_points(nullptr, series.style, series.colour, points, layer);
    }
}

void draw_map(const Area& area, Layer& layer) {
    const HeatMap& map = *area.panel.map;
    if (map.shows_values) return draw_cells(map, area, layer);
    const double across = area.x_of(map.right) - area.x_of(map.left);
    const auto pixels =
        static_cast<std::size_t>(std::clamp<double>(std::round(across / area.width() * area_width), 1, area_width));
    Picture picture = picture_of(map, std::max(pixels, map.columns));
    picture.corner = {area.x_of(map.left), area.top};
    picture.size = {across, area.height()};
    layer.items.emplace_back(std::move(picture));
}

void draw_sample(const LegendEntry& entry, Point left, double width, Layer& layer) {
    const std::vector<Point> points = entry.style == Style::line ? std::vector<Point>{left, {left.x + width, left.y}}
                                                                 : std::vector<Point>{{left.x + width / 2, left.y}};
    draw_points("sample", entry.style, entry.colour, points, layer);
}

}  // namespace nefsim::plot
