#include "plot/colours.hpp"

#include <algorithm>
#include <cmath>

#include "plot/png.hpp"

namespace nefsim::plot {
namespace {

constexpr std::size_t shades = 128;  // then comes the blank

/// Points on viridis (Smith and van der Walt, CC0), on a scale from blue to red, and on one of greys.
std::vector<Colour> anchors(HeatMap::Palette palette) {
    if (palette == HeatMap::Palette::ink) return {{215, 215, 215}, {0, 0, 0}};
    if (palette == HeatMap::Palette::rising) {
        return {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}};
    }
    return {{10, 55, 120}, {90, 160, 205}, {247, 247, 247}, {230, 130, 100}, {125, 5, 30}};
}

std::vector<Colour> shades_of(HeatMap::Palette palette) {
    const std::vector<Colour> points = anchors(palette);
    std::vector<Colour> colours(shades + 1, {255, 255, 255});
    for (std::size_t i = 0; i < shades; ++i) {
        const double place = (static_cast<double>(i) + 0.5) / shades * static_cast<double>(points.size() - 1);
        const auto below = static_cast<std::size_t>(place);
        for (std::size_t channel = 0; channel < 3; ++channel) {
            colours[i][channel] = static_cast<std::uint8_t>(
                std::lround(std::lerp(points[below][channel], points[below + 1][channel], place - std::floor(place))));
        }
    }
    return colours;
}

}  // namespace

const char* series_colour(std::size_t number) {
    // The first six are from Okabe and Ito's set for colour-blind readers.
    constexpr std::array<const char*, colour_count> colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
                                                            "#56b4e9", "#5d3a9b", "#8c564b", "#777777", "#000000"};
    return colours[number % colour_count];
}

std::string picture_of(const HeatMap& map, std::size_t width) {
    // Viewers blur a picture that they enlarge, so it gets its full size here.
    std::vector<std::uint8_t> pixels;
    pixels.reserve(width * area_height);
    for (std::size_t y = area_height; y-- > 0;) {
        const double* row = &map.cells[y * map.rows / area_height * map.columns];
        for (std::size_t x = 0; x < width; ++x) {
            const double value = row[x * map.columns / width];
            pixels.push_back(static_cast<std::uint8_t>(std::isnan(value) ? shades : map.scale.part(value, shades)));
        }
    }
    return png_address(pixels, width, shades_of(map.palette));
}

}  // namespace nefsim::plot
