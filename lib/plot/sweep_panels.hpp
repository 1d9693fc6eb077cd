// The panels that show many runs at once.
#pragma once
#include "plot/study.hpp"
#include "plot/subject.hpp"

namespace nefsim::plot {

/// A metric's means, or the quantiles that the data has, against a key, its index or its time.
std::vector<Panel> curve_panels(Study& study, const stats::Metric& metric);

std::vector<Panel> histogram_panels(Study& study, const stats::Metric& metric);

/// A metric's means over two keys.
std::vector<Panel> key_map_panels(Study& study, const stats::Metric& metric);

/// The means over time. For samples of at most `colour_count` values.
std::vector<Panel> course_panels(Study& study, const Subject& subject);

Panel loss_panel(const results::FitRecord& fit);

}  // namespace nefsim::plot
