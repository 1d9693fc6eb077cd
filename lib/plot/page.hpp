#pragma once
#include "plot/panel.hpp"

namespace nefsim::plot {

struct Page {
    std::string title;
    std::vector<Panel> panels;
    std::string caption;
    std::optional<Point> size;  // in millimetres; by default it follows from the panels
};

/// Throws Error if the size is too small.
Drawing lay_out(const Page& page);

}  // namespace nefsim::plot
