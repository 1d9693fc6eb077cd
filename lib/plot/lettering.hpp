// Makes users' text fit for a figure.
#pragma once
#include "plot/drawing.hpp"

namespace nefsim::plot {

/// Without what XML or cairo would refuse.
std::string legible(const std::string& words);

/// Legible, and no wider than `room`. It is cut in the middle, since labels mostly differ at their ends.
Text fitted(Text text, double room);

/// Broken at its blanks into lines that fit.
std::vector<Text> wrapped(const Text& text, double room);

}  // namespace nefsim::plot
