#include "plot/condense.hpp"

#include <tuple>

#include "stats/estimates.hpp"

namespace nefsim::plot {

void Trace::close_column() {
    if (column_ == SIZE_MAX) return;
    if (highest_.x < lowest_.x) std::swap(lowest_, highest_);
    points_.push_back(lowest_);
    if (highest_.x != lowest_.x) points_.push_back(highest_);
}

std::vector<Point> Trace::finish() {
    close_column();
    return std::move(points_);
}

Series whiskers_of(const std::vector<Span>& spans) {
    Series whiskers{Series::Style::whiskers};
    for (const auto [x, low, high] : spans) whiskers.points.insert(whiskers.points.end(), {{x, low}, {x, high}});
    return whiskers;
}

Series surround(const std::vector<Span>& spans, const Axis& x, std::size_t number, std::size_t count) {
    constexpr std::size_t most_bands = 3, most_whiskers = 12;
    std::vector<Span> kept;
    if (count > most_bands) {
        const Axis covered{"", x.low, spans.empty() ? x.high : spans.back().x, x.kind};
        const double places =
            std::clamp(std::round(2 * most_whiskers * x.share(covered.high)), 4.0, 1.0 * most_whiskers);
        double next = (static_cast<double>(number) + 0.5) / static_cast<double>(count) / places;
        for (const Span& span : spans) {
            if (covered.share(span.x) < next) continue;
            kept.push_back(span);
            next += 1 / places;
        }
        return whiskers_of(kept);
    }
    for (const Span& span : spans) {
        if (kept.empty() || x.part(span.x, area_width) != x.part(kept.back().x, area_width)) kept.push_back(span);
        kept.back() = {kept.back().x, std::min(kept.back().low, span.low), std::max(kept.back().high, span.high)};
    }
    Series band{Series::Style::band};
    for (const Span& span : kept) band.points.push_back({span.x, span.high});
    for (auto span = kept.rbegin(); span != kept.rend(); ++span) band.points.push_back({span->x, span->low});
    return band;
}

void Cloud::add(const Panel& panel, Point point) {
    const std::size_t place = panel.y.part(point.y, rows) * columns + panel.x.part(point.x, columns);
    if (!is_covered_[place]) points_.push_back(point);
    is_covered_[place] = true;
}

bool fit_scale(HeatMap& map, std::string label, bool may_saturate) {
    std::vector<double> values = map.cells;
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    std::ranges::sort(values);
    double least = values.empty() ? 0 : values.front();
    double greatest = values.empty() ? 1 : values.back();
    const double low = stats::quantile(values, 0.02);
    const double high = stats::quantile(values, 0.98);
    const bool saturates =
        may_saturate && high - low > 1e-4 * (greatest - least) && 3 * (high - low) < greatest - least;
    if (saturates) std::tie(least, greatest) = std::pair(low, high);
    const double size = std::max(-least, greatest);
    if (std::min(-least, greatest) > 0.25 * size) {
        map.palette = HeatMap::Palette::signed_values;
        map.scale = {std::move(label), -size, size};
    } else if (greatest - least > 1e-5 * size) {
        map.scale = {std::move(label), least, greatest};
    } else {
        map.scale = Axis::around(std::move(label), least, greatest);
    }
    return saturates;
}

CellGrid::CellGrid(std::size_t rows, std::size_t columns)
    : rows_(rows), columns_(columns), lines_(std::min(rows, area_height)), cells_(lines_.size() * columns) {}

void CellGrid::finish(Panel& panel, std::string label, double left, double right) const {
    constexpr double ordinary = 5;  // deviations
    HeatMap& map = panel.map.emplace(HeatMap{lines_.size(), columns_, {}, left, right});
    bool is_condensed = false;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        const results::Range& cell = cells_[i];
        const Line& line = lines_[i / columns_];
        const double offset = line.sum / line.count;
        const double mean = line.first + offset;
        const double extreme = mean - cell.least > cell.greatest - mean ? cell.least : cell.greatest;
        const bool stands_out = std::pow((extreme - mean) / ordinary, 2) > line.squares / line.count - offset * offset;
        const double before = i % columns_ == 0 ? NAN : map.cells.back();
        map.cells.push_back(cell.empty() ? before : stands_out ? extreme : cell.mean());
        is_condensed = is_condensed || cell.count > 1;
    }
    if (is_condensed) panel.note = "each pixel shows a mean, or a rare peak";
    if (fit_scale(map, std::move(label), true))
        panel.note += std::string(is_condensed ? "; " : "") + "the scale leaves out the outer 2%";
}

}  // namespace nefsim::plot
