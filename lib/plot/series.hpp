// What stands inside a panel's area, as shapes.
#pragma once
#include "plot/frame.hpp"

namespace nefsim::plot {

void draw_series(const Series& series, const Area& area, Layer& layer);
void draw_map(const Area& area, Layer& layer);
/// What a legend shows before a label, from `left` on.
void draw_sample(const LegendEntry& entry, Point left, double width, Layer& layer);

}  // namespace nefsim::plot
