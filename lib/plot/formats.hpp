// A drawing as the bytes of a file.
#pragma once
#include "plot/drawing.hpp"

namespace nefsim::plot {

/// Self-contained, with text that stays text, which cairo's SVG would turn into outlines.
std::string to_svg(const Drawing& drawing);
/// At 300 dots an inch.
std::string to_png(const Drawing& drawing);
std::string to_pdf(const Drawing& drawing);

/// Whether the file is one that these have made.
bool is_figure(const std::string& path);

/// The first line of every SVG.
inline constexpr std::string_view svg_mark = "<!-- A figure by nefsim -->";

/// A pixel for each of the picture's.
std::string to_png(const Picture& picture);

/// In the font that a PNG or PDF gets here.
double width_of(const Text& text);

}  // namespace nefsim::plot
