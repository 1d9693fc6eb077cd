#pragma once
#include "plot/subject.hpp"

namespace nefsim::plot {

/// A probe in one run: lines, a raster, a heat map, or the values of its only sample.
Panel run_panel(const Subject& subject);

}  // namespace nefsim::plot
