// A figure as shapes on a page, in points from its top left corner.
#pragma once
#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace nefsim::plot {

inline constexpr double points_per_mm = 72 / 25.4;

struct Point {
    double x = 0, y = 0;
};

using Colour = std::uint32_t;  // 0xRRGGBB
inline constexpr Colour ink = 0x222222, grey = 0x666666, paper = 0xffffff;

struct Path {
    enum class Form {
        line,
        area,
        strokes,  // one for each two points
        dots,
    };
    const char* role = "";  // its class in an SVG
    Form form = Form::line;
    std::vector<Point> points;
    Colour colour = ink;
    double width = 0.6;
    double opacity = 1;
};

struct Text {
    enum class Anchor { start, middle, end };
    const char* role = "";
    Point at;  // on its baseline
    std::string words;
    Anchor anchor = Anchor::start;
    double size = 8;
    Colour colour = ink;
    bool is_bold = false, is_upright = false;
};

struct Picture {
    Point corner, size;
    std::size_t columns = 0;
    std::vector<Colour> pixels;  // in rows from the top
};

struct Layer {
    std::string name;  // of a panel; empty for the page's own items
    std::vector<std::variant<Path, Text, Picture>> items;
};

struct Drawing {
    Point size;
    std::vector<Layer> layers;
};

}  // namespace nefsim::plot
