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

/// The mean and the whole range of many runs' values along x.
class Spread {
public:
    void add(std::size_t column, Point point) {
        if (!std::isfinite(point.y)) return;
        columns_[column].x.add(point.x);
        columns_[column].y.add(point.y);
    }
    Series mean(std::size_t colour) const;
    Series range(std::size_t colour) const;

private:
    struct Column {
        results::Range x, y;
    };
    std::vector<Column> columns_{area_width};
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

/// A heat map of a matrix. A cell that stands for several values shows the one farthest from the mean of all.
class PeakGrid {
public:
    /// `values` is the range of all that will be added.
    PeakGrid(std::size_t rows, std::size_t columns, std::size_t most_columns, const results::Range& values);

    void add(std::size_t row, std::size_t column, double value) {
        double& cell = map_.cells[row * map_.rows / rows_ * map_.columns + column * map_.columns / columns_];
        if (!std::isnan(value) && !(std::abs(cell - mean_) >= std::abs(value - mean_))) cell = value;
    }
    bool is_condensed() const { return map_.rows < rows_ || map_.columns < columns_; }
    HeatMap finish(std::string label, double left, double right);

private:
    std::size_t rows_, columns_;
    double mean_;
    HeatMap map_;
};

}  // namespace nefsim::plot
