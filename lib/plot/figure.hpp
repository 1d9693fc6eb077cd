#pragma once
#include "results/read/result.hpp"

namespace nefsim::plot {

struct Figure {
    static constexpr std::size_t most_panels = 60;

    std::string svg;
    std::size_t panels = 0;  // the first probes got one each
};

/// `against` is the key of a sweep for the x axis of its metrics, or empty. Throws Error (bad input).
Figure draw(const results::Result& result, const std::string& against);

/// Throws Error if a figure could not be written to `path`, or would replace the result. Any other file that is not an
/// earlier figure is replaced only with `force`.
void check_figure_path(const std::string& path, const results::Result& result, bool force);

}  // namespace nefsim::plot
