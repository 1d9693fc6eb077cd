#pragma once
#include <string_view>

#include "plot/panel.hpp"

namespace nefsim::plot {

/// The first line of every figure.
inline constexpr std::string_view svg_mark = "<!-- A figure by nefsim -->";

/// One self-contained file.
std::string to_svg(const std::string& title, const std::vector<Panel>& panels);

}  // namespace nefsim::plot
