// What a figure shows, in the units of the data, and already cut down to what can be told apart.
#pragma once
#include <optional>

#include "plot/axis.hpp"
#include "plot/drawing.hpp"

namespace nefsim::plot {

/// The cells that the area inside a panel's axes is condensed to.
inline constexpr std::size_t area_width = 720, area_height = 200;
/// No more series can be told apart.
inline constexpr std::size_t colour_count = 10;

struct Series {
    enum class Style {
        line,
        band,      // the points go around it
        dots,      // faint
        marks,     // bold
        rings,     // data
        crosses,   // runs that timed out
        whiskers,  // a stroke for each two points
        spikes,    // a unit of y high
        bars,      // from x = 0, with their values
        columns,   // from y = 0
    };
    Style style = Style::line;
    Colour colour = ink;
    std::vector<Point> points;
    double shift = 0;  // sideways, in widths of a mark, so that series do not hide one another
};

/// Fills the panel's height. Row 0 is at the bottom.
struct HeatMap {
    enum class Palette { rising, signed_values, ink };
    std::size_t rows = 0, columns = 0;  // at most those of the area
    std::vector<double> cells;          // by row; NaN is left blank
    double left = 0, right = 0;
    Axis scale;
    Palette palette = Palette::rising;
    bool shows_values = false;  // in the cells, if they fit
};

struct LegendEntry {
    std::string label;
    Colour colour = ink;
    Series::Style style = Series::Style::line;
};

struct Panel {
    std::string name;  // its title too, unless a label has it
    std::string note;  // says how the data was condensed
    Axis x, y;
    std::vector<Series> series;
    std::optional<HeatMap> map;
    std::string legend_title;
    std::vector<LegendEntry> legend;
    bool is_wide = false;  // it is best with a row to itself
};

}  // namespace nefsim::plot
