#include <algorithm>

#include "plot/sweep_panels.hpp"

namespace nefsim::plot {
namespace {

using Style = Series::Style;

/// A bin for each value if they are few, as those of a choice are, and else bins with round edges.
class Bins {
public:
    Bins(std::vector<double> values, std::size_t series) {
        constexpr std::size_t most_distinct = 8;
        std::ranges::sort(values);
        const double spread = stats::quantile(values, 0.75) - stats::quantile(values, 0.25);
        const double count = static_cast<double>(values.size()) / static_cast<double>(series);
        values.erase(std::unique(values.begin(), values.end()), values.end());
        centres = values;
        if (values.size() <= most_distinct && count >= 3 * static_cast<double>(values.size())) return;
        if (values.size() < 2) return;
        // Freedman and Diaconis's width, within bounds that suit a panel.
        const double range = values.back() - values.front();
        width = round_step(std::clamp(1.5 * spread / std::cbrt(count), range / 60, range / 6));
        const double first = std::floor(values.front() / width);
        centres.clear();
        for (double i = 0; i <= std::min(std::floor(values.back() / width) - first, 100.0); ++i)
            centres.push_back((first + i + 0.5) * width);
    }

    std::vector<double> centres;
    double width = 0;  // 0 if each value has its own

    /// A value on an edge, give or take the rounding of float32, goes to the bin above.
    std::size_t of(double value) const {
        const auto found = std::ranges::lower_bound(centres, value - width * 0.4999);
        return std::min(static_cast<std::size_t>(found - centres.begin()), centres.size() - 1);
    }
};

void add_shares(Panel& panel, const Bins& bins, const std::vector<double>& shares, const Colouring& colouring,
                std::size_t series) {
    Series own{bins.width == 0 ? Style::columns : Style::line,
               colouring.colour(series),
               {},
               bins.width == 0 ? colouring.shift(series) : 0};
    // Many outlines with steps would hide one another.
    const bool has_steps = bins.width > 0 && colouring.size() <= 3;
    if (has_steps) own.points.push_back({bins.centres.front() - bins.width / 2, 0});
    for (std::size_t i = 0; i < shares.size(); ++i) {
        const double half = has_steps ? bins.width / 2 : 0;
        own.points.push_back({bins.centres[i] - half, shares[i]});
        if (has_steps) own.points.push_back({bins.centres[i] + half, shares[i]});
    }
    if (has_steps) {
        own.points.push_back({bins.centres.back() + bins.width / 2, 0});
        panel.series.push_back({Style::band, own.colour, own.points});
    }
    panel.series.push_back(std::move(own));
}

Panel histogram(Study& study, const stats::Metric& metric, std::size_t column) {
    const std::string element = metric.columns == 1 ? "" : metric.label_text(column);
    Panel panel{metric.name + element};
    const Colouring colouring{study.colour_levels(nullptr, colour_count), {""}};
    const stats::Conditions conditions = study.conditions(colouring.levels.keys, panel);
    colouring.add_legend(panel);
    std::vector<double> all;
    for (const stats::Condition& condition : conditions.all())
        std::ranges::copy(conditions.sample(condition, metric, column), std::back_inserter(all));
    std::erase_if(all, [](double value) { return !std::isfinite(value); });
    if (all.empty()) return {panel.name, "no samples"};
    const Bins bins(std::move(all), colouring.size());

    double highest = 0;
    for (const stats::Condition& condition : conditions.all()) {
        const std::vector<double> sample = conditions.sample(condition, metric, column);
        std::vector<double> shares(bins.centres.size());
        for (const double value : sample) shares[bins.of(value)] += 1 / static_cast<double>(sample.size());
        highest = std::max(highest, std::ranges::max(shares));
        const std::size_t series = colouring.series_of(condition.first_run, 0);
        add_shares(panel, bins, shares, colouring, series);
        std::map<std::size_t, Point> crosses;
        for (const std::uint32_t run : condition.used) {
            if (!study.runs.has_timed_out(run) || std::isnan(metric.at(run, column))) continue;
            const std::size_t bin = bins.of(metric.at(run, column));
            crosses[bin] = {bins.centres[bin], shares[bin]};
        }
        for (const auto& [bin, point] : crosses) {
            add_timed_out(panel, {point});
            panel.series.back().shift = bins.width == 0 ? 2 * colouring.shift(series) : 0;
        }
    }
    const double gap = bins.centres.size() > 1
                           ? (bins.centres.back() - bins.centres.front()) / static_cast<double>(bins.centres.size() - 1)
                           : 0;
    const bool are_whole = std::ranges::all_of(bins.centres, [](double value) { return value == std::floor(value); });
    panel.x = Axis::around(label_of(study, metric.name, element), bins.centres.front() - gap / 2,
                           bins.centres.back() + gap / 2,
                           bins.width == 0 && are_whole ? Axis::Kind::whole : Axis::Kind::linear);
    panel.y = {conditions.per() == nullptr ? "share of runs" : "share of the means by " + conditions.per()->name, 0,
               1.05 * highest};
    return panel;
}

}  // namespace

std::vector<Panel> histogram_panels(Study& study, const stats::Metric& metric) {
    std::vector<Panel> panels;
    for (std::size_t column = 0, end = study.columns_to_draw(metric); column < end; ++column)
        panels.push_back(histogram(study, metric, column));
    return panels;
}

}  // namespace nefsim::plot
