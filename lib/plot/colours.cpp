#include "plot/colours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace nefsim::plot {
namespace {

/// Points on viridis (Smith and van der Walt, CC0), on a scale from blue to red, and on one of greys.
constexpr std::array<Colour, 5> viridis{0x440154, 0x3b528b, 0x21918c, 0x5ec962, 0xfde725};
constexpr std::array<Colour, 5> blue_to_red{0x0a3778, 0x5aa0cd, 0xf7f7f7, 0xe68264, 0x7d051e};
constexpr std::array<Colour, 2> greys{0xd7d7d7, 0x000000};

/// `share` is from 0 to below 1.
Colour blend(std::span<const Colour> anchors, double share) {
    const double place = share * static_cast<double>(anchors.size() - 1);
    const auto below = static_cast<std::size_t>(place);
    Colour colour = 0;
    for (const unsigned shift : {16U, 8U, 0U}) {
        const double channel =
            std::lerp(anchors[below] >> shift & 0xFFU, anchors[below + 1] >> shift & 0xFFU, place - std::floor(place));
        colour |= static_cast<Colour>(std::lround(channel)) << shift;
    }
    return colour;
}

}  // namespace

Colour series_colour(std::size_t number) {
    // The first six are from Okabe and Ito's set for colour-blind readers.
    constexpr std::array<Colour, colour_count> colours{0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00,
                                                       0x56b4e9, 0x5d3a9b, 0x8c564b, 0x777777, 0x000000};
    return colours[number % colour_count];
}

Colour rising_colour(std::size_t number, std::size_t count) {
    constexpr double lightest = 0.88;  // yellow is lost on white
    return blend(viridis,
                 lightest * static_cast<double>(number) / static_cast<double>(std::max<std::size_t>(count, 2) - 1));
}

Colour colour_of(const HeatMap& map, double value) {
    constexpr std::size_t shades = 128;  // more would only make the file larger
    if (std::isnan(value)) return paper;
    const double share = (static_cast<double>(map.scale.part(value, shades)) + 0.5) / shades;
    if (map.palette == HeatMap::Palette::ink) return blend(greys, share);
    return blend(map.palette == HeatMap::Palette::rising ? viridis : blue_to_red, share);
}

Picture picture_of(const HeatMap& map, std::size_t width) {
    Picture picture{.columns = width};
    for (std::size_t y = area_height; y-- > 0;) {
        const double* row = &map.cells[y * map.rows / area_height * map.columns];
        for (std::size_t x = 0; x < width; ++x) picture.pixels.push_back(colour_of(map, row[x * map.columns / width]));
    }
    return picture;
}

}  // namespace nefsim::plot
