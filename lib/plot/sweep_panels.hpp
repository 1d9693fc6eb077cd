#pragma once
#include "plot/grouping.hpp"
#include "plot/subject.hpp"

namespace nefsim::plot {

/// A metric in each run against a key, with the mean and standard deviation where several runs share a value.
Panel metric_panel(const Subject& subject, const Grouping& grouping);

/// The mean and the range of the runs over time. For samples of at most `colour_count` values.
Panel course_panel(const Subject& subject, const Grouping& grouping);

}  // namespace nefsim::plot
