// What a figure shows, in the units of the data, and already cut down to what its pixels can tell apart.
#pragma once
#include <optional>

#include "plot/axis.hpp"

namespace nefsim::plot {

/// The pixels inside a panel's axes.
inline constexpr std::size_t area_width = 720, area_height = 200;
/// No more series can be told apart.
inline constexpr std::size_t colour_count = 10;

struct Point {
    double x = 0, y = 0;
};

struct Series {
    enum class Style {
        line,
        band,      // the points go around it
        dots,      // faint
        marks,     // bold
        whiskers,  // a stroke for each two points
        spikes,    // in black, a unit of y high
        bars,      // from x = 0, with their values
    };
    Style style = Style::line;
    std::size_t colour = 0;
    std::vector<Point> points;
};

/// Fills the panel's height. Row 0 is at the bottom.
struct HeatMap {
    enum class Palette { rising, signed_values, ink };
    std::size_t rows = 0, columns = 0;  // at most one for each pixel
    std::vector<double> cells;          // by row; NaN is left blank
    double left = 0, right = 0;
    Axis scale;
    Palette palette = Palette::rising;
};

struct Panel {
    std::string title;
    std::string note;  // says how the data was condensed
    Axis x, y;
    std::vector<Series> series;
    std::optional<HeatMap> map;
    std::string legend_title;
    std::vector<std::string> legend;  // by colour
};

}  // namespace nefsim::plot
