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

/// What surrounds a mean.
struct Span {
    double x = 0, low = 0, high = 0;
};

Series whiskers_of(const std::vector<Span>& spans);

/// For the `number`-th of `count` dense lines, whose spans rise in x: a band. Over three bands would overlap into mud,
/// so those lines instead get a few whiskers each, at places of their own.
Series surround(const std::vector<Span>& spans, const Axis& x, std::size_t number, std::size_t count);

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

/// Chooses the palette and the scale for its cells. True if a few of them lie so far out that the scale leaves them.
bool fit_scale(HeatMap& map, std::string label, bool may_saturate = false);

/// A heat map. A cell that stands for several values shows their mean, or else one that is far out of the ordinary in
/// its row. Were it always the extreme, anything that varies quickly would come out in one colour.
class CellGrid {
public:
    /// Any number of `rows`, which share cells if need be, and at most `area_width` columns.
    CellGrid(std::size_t rows, std::size_t columns);

    void add(std::size_t row, std::size_t column, double value) {
        if (!std::isfinite(value)) return;
        const std::size_t line = row * lines_.size() / rows_;
        cells_[line * columns_ + column].add(value);
        lines_[line].add(value);
    }
    /// Gives the panel its map and note. A cell that got no value repeats the one on its left.
    void finish(Panel& panel, std::string label, double left, double right) const;

private:
    /// Sums of the distances from the first value, which lose no digits to a large mean.
    struct Line {
        double first = NAN, sum = 0, squares = 0, count = 0;

        void add(double value) {
            if (++count == 1) first = value;
            sum += value - first;
            squares += (value - first) * (value - first);
        }
    };

    std::size_t rows_, columns_;
    std::vector<Line> lines_;
    std::vector<results::Range> cells_;
};

}  // namespace nefsim::plot
