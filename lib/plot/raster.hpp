#pragma once
#include "plot/subject.hpp"

namespace nefsim::plot {

/// As events, or as a value for each neuron and step.
bool holds_spikes(const Subject& subject);

/// A stroke for each spike of one run. Of too many, it shades each pixel by its firing rate.
Panel raster(const Subject& subject);

}  // namespace nefsim::plot
