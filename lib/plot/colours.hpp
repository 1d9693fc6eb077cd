#pragma once
#include "plot/panel.hpp"

namespace nefsim::plot {

/// For things without an order.
Colour series_colour(std::size_t number);
/// For the `number`-th of `count` rising values, from dark to light.
Colour rising_colour(std::size_t number, std::size_t count);

Colour colour_of(const HeatMap& map, double value);
/// With `width` x `area_height` pixels, since viewers blur a picture that they enlarge.
Picture picture_of(const HeatMap& map, std::size_t width);

}  // namespace nefsim::plot
