#include "plot/colours.hpp"
#include "plot/condense.hpp"
#include "plot/sweep_panels.hpp"

namespace nefsim::plot {

Panel loss_panel(const results::FitRecord& fit) {
    results::Range losses;
    for (const double loss : fit.losses) losses.add(loss);
    const bool spans_decades = losses.least > 0 && losses.greatest > 30 * losses.least;
    Panel panel{.name = "loss",
                .x = Axis::around("generation", 1, static_cast<double>(fit.generations()), Axis::Kind::whole),
                .y = Axis::around("loss", losses.least, losses.greatest,
                                  spans_decades ? Axis::Kind::logarithmic : Axis::Kind::linear),
                .legend = {{"best so far", series_colour(0)}, {"candidates", grey, Series::Style::dots}}};
    Cloud candidates;
    std::vector<Point> best;
    double least = INFINITY;
    for (std::size_t generation = 0; generation < fit.generations(); ++generation) {
        const auto x = static_cast<double>(generation + 1);
        for (const double loss : std::span(fit.losses).subspan(generation * fit.population, fit.population)) {
            if (std::isfinite(loss)) candidates.add(panel, {x, loss});
            least = std::min(least, loss);
        }
        if (std::isfinite(least)) best.push_back({x, least});
    }
    panel.series = {{Series::Style::dots, grey, candidates.points()},
                    {best.size() == 1 ? Series::Style::marks : Series::Style::line, series_colour(0), best}};
    return panel;
}

}  // namespace nefsim::plot
