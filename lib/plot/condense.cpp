#include "plot/condense.hpp"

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

Series Spread::mean(std::size_t colour) const {
    Series series{Series::Style::line, colour};
    for (const auto& [x, y] : columns_) {
        if (!x.empty()) series.points.push_back({x.mean(), y.mean()});
    }
    if (series.points.size() == 1) series.style = Series::Style::marks;
    return series;
}

Series Spread::range(std::size_t colour) const {
    Series series{Series::Style::band, colour};
    for (const auto& [x, y] : columns_) {
        if (!x.empty()) series.points.push_back({x.mean(), y.greatest});
    }
    for (auto column = columns_.rbegin(); column != columns_.rend(); ++column) {
        if (!column->x.empty()) series.points.push_back({column->x.mean(), column->y.least});
    }
    return series;
}

void Cloud::add(const Panel& panel, Point point) {
    const std::size_t place = panel.y.part(point.y, rows) * columns + panel.x.part(point.x, columns);
    if (!is_covered_[place]) points_.push_back(point);
    is_covered_[place] = true;
}

PeakGrid::PeakGrid(std::size_t rows, std::size_t columns, std::size_t most_columns, const results::Range& values)
    : rows_(rows),
      columns_(columns),
      mean_(values.mean()),
      map_{std::min(rows, area_height), std::clamp<std::size_t>(most_columns, 1, columns)} {
    map_.cells.assign(map_.rows * map_.columns, NAN);
    const double size = std::max(-values.least, values.greatest);
    if (std::min(-values.least, values.greatest) > 0.05 * size) {
        map_.palette = HeatMap::Palette::signed_values;
        map_.scale = {"", -size, size};
    } else if (values.greatest - values.least > 1e-5 * size) {
        map_.scale = {"", values.least, values.greatest};
    } else {
        map_.scale = Axis::around("", values.least, values.greatest);
    }
}

HeatMap PeakGrid::finish(std::string label, double left, double right) {
    map_.scale.label = std::move(label);
    map_.left = left;
    map_.right = right;
    return std::move(map_);
}

}  // namespace nefsim::plot
