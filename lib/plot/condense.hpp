// Reduces any number of values to what the pixels of a panel can show, and keeps the extremes.
#pragma once
#include "plot/panel.hpp"
#include "results/read/extent.hpp"

namespace nefsim::plot {

/// A line through points that come in the order of x. Of those in half a pixel, the lowest and the highest are kept.
class Trace {
public:
    static constexpr std::size_t columns = 2 * area_width;

    /// `column` is that part of the x axis.
    void add(std::size_t column, Point point) {
        if (!std::isfinite(point.y)) return;
        if (column != column_) {
            close_column();
            column_ = column;
            lowest_ = highest_ = point;
        }
        if (point.y < lowest_.y) lowest_ = point;
        if (point.y > highest_.y) highest_ = point;
    }
    std::vector<Point> finish();

private:
    void close_column();

    std::size_t column_ = SIZE_MAX;
    Point lowest_, highest_;
    std::vector<Point> points_;
};

/// The mean and the whole range of many runs' values at each time.
class Spread {
public:
    /// `point.x` is the time of that row in all runs.
    void add(std::uint64_t row, Point point);
    Series mean(const Axis& time, std::size_t colour) const;
    Series range(const Axis& time, std::size_t colour) const;

private:
    struct Row {
        double time = 0, least = INFINITY, greatest = -INFINITY, mean = 0, count = 0;
    };
    std::vector<Row> rows_;
};

/// Points, without those that others would cover.
class Cloud {
public:
    void add(const Panel& panel, Point point);
    const std::vector<Point>& points() const { return points_; }

private:
    static constexpr std::size_t columns = area_width / 3, rows = area_height / 2;
    std::vector<bool> is_covered_ = std::vector<bool>(columns * rows);
    std::vector<Point> points_;
};

/// A heat map. A cell that stands for several values shows the one farthest from the mean of its row.
class PeakGrid {
public:
    /// Any number of `rows`, which share cells if need be, and at most `area_width` columns.
    PeakGrid(std::size_t rows, std::size_t columns);

    void add(std::size_t row, std::size_t column, double value) {
        if (!std::isfinite(value)) return;
        const std::size_t line = row * lines_.size() / rows_;
        Cell& cell = cells_[line * columns_ + column];
        is_condensed_ = is_condensed_ || cell.least <= cell.greatest;
        cell = {std::min(cell.least, value), std::max(cell.greatest, value)};
        lines_[line].add(value);
    }
    bool is_condensed() const { return is_condensed_; }
    /// A cell that got no value repeats the one on its left.
    HeatMap finish(std::string label, double left, double right) const;

private:
    struct Cell {
        double least = INFINITY, greatest = -INFINITY;
    };
    std::size_t rows_, columns_;
    std::vector<results::Range> lines_;
    std::vector<Cell> cells_;
    bool is_condensed_ = false;
};

}  // namespace nefsim::plot
