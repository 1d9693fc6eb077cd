#pragma once
#include "plot/panel.hpp"

namespace nefsim::plot {

/// As "#rrggbb".
const char* series_colour(std::size_t number);

/// The address of a picture of the map, with `width` x `area_height` pixels.
std::string picture_of(const HeatMap& map, std::size_t width);

}  // namespace nefsim::plot
