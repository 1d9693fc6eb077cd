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

void Spread::add(std::uint64_t row, Point point) {
    if (row >= rows_.size()) rows_.resize(row + 1);
    Row& own = rows_[row];
    const double count = own.count + 1;
    own = {point.x, std::min(own.least, point.y), std::max(own.greatest, point.y),
           own.mean + (point.y / count - own.mean / count), count};
}

Series Spread::mean(const Axis& time, std::size_t colour) const {
    Trace trace;
    for (const Row& row : rows_) {
        if (row.count > 0) trace.add(time.part(row.time, Trace::columns), {row.time, row.mean});
    }
    const std::vector<Point> points = trace.finish();
    return {points.size() == 1 ? Series::Style::marks : Series::Style::line, colour, points};
}

Series Spread::range(const Axis& time, std::size_t colour) const {
    std::vector<Point> upper;
    std::vector<Point> lower;
    for (const Row& row : rows_) {
        if (row.count == 0) continue;
        if (upper.empty() || time.part(row.time, area_width) != time.part(upper.back().x, area_width)) {
            upper.push_back({row.time, row.greatest});
            lower.push_back({row.time, row.least});
        }
        upper.back().y = std::max(upper.back().y, row.greatest);
        lower.back().y = std::min(lower.back().y, row.least);
    }
    upper.insert(upper.end(), lower.rbegin(), lower.rend());
    return {Series::Style::band, colour, upper};
}

void Cloud::add(const Panel& panel, Point point) {
    const std::size_t place = panel.y.part(point.y, rows) * columns + panel.x.part(point.x, columns);
    if (!is_covered_[place]) points_.push_back(point);
    is_covered_[place] = true;
}

PeakGrid::PeakGrid(std::size_t rows, std::size_t columns)
    : rows_(rows), columns_(columns), lines_(std::min(rows, area_height)), cells_(lines_.size() * columns) {}

HeatMap PeakGrid::finish(std::string label, double left, double right) const {
    HeatMap map{lines_.size(), columns_, {}, left, right};
    results::Range all;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
        const auto [least, greatest] = cells_[i];
        const double mean = lines_[i / columns_].mean();
        const double before = i % columns_ == 0 ? NAN : map.cells.back();
        map.cells.push_back(least > greatest ? before : mean - least > greatest - mean ? least : greatest);
        all.add(least);
        all.add(greatest);
    }
    const double size = std::max(-all.least, all.greatest);
    if (std::min(-all.least, all.greatest) > 0.05 * size) {
        map.palette = HeatMap::Palette::signed_values;
        map.scale = {std::move(label), -size, size};
    } else if (all.greatest - all.least > 1e-5 * size) {
        map.scale = {std::move(label), all.least, all.greatest};
    } else {
        map.scale = Axis::around(std::move(label), all.least, all.greatest);
    }
    return map;
}

}  // namespace nefsim::plot
