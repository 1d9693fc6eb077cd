#pragma once
#include "plot/drawing.hpp"
#include "results/read/result.hpp"
#include "stats/conditions.hpp"

namespace nefsim::plot {

/// What surrounds a mean.
enum class Band { interval, deviation, range };

struct Request {
    // For all the runs of a sweep
    stats::Selection selection;
    std::vector<std::string> against;  // the key across, and that for a heat map's rows
    Band band = Band::interval;
    std::string overlay;  // a path
    bool histogram = false;
    bool has_chosen_probes = false;  // a fit then shows those, and not its targets and its loss

    std::optional<Point> size;  // in millimetres
    std::string title, x_label, y_label;
};

struct Figure {
    Drawing drawing;
    std::size_t panels = 0;
    std::vector<Problem> warnings;
};

/// Throws Error (bad input).
Figure draw(const results::Result& result, const Request& request);

/// Throws Error if a figure could not be written to `path`, or would replace one of the files `in_use`. Any other file
/// that is not an earlier figure is replaced only with `force`.
void check_figure_path(const std::string& path, const std::vector<std::string>& in_use, bool force);

/// As PNG or PDF if `path` ends so, and else as SVG.
void write_figure(const std::string& path, const Drawing& drawing);

}  // namespace nefsim::plot
