// What stands around a panel's area: its title, legend, axes and colour scale.
#pragma once
#include "plot/panel.hpp"

namespace nefsim::plot {

/// Edges on the page, or the room on each side of something.
struct Sides {
    double left = 0, top = 0, right = 0, bottom = 0;
};

/// Where a panel's values lie on the page.
struct Area : Sides {
    const Panel& panel;

    double width() const { return right - left; }
    double height() const { return bottom - top; }
    double x_of(double value) const { return left + panel.x.share(value) * width(); }
    double y_of(double value) const { return bottom - panel.y.share(value) * height(); }
};

class Frame {
public:
    /// `cell` is the size of the panel with its frame.
    Frame(const Panel& panel, Point cell);

    /// The room that it needs around the area.
    const Sides& margins() const { return margins_; }
    /// With the panel's content.
    Layer draw(const Area& area) const;

private:
    void lay_out_heading(double room);
    void draw_axes(const Area& area, Layer& layer) const;
    void draw_scale(const Area& area, Layer& layer) const;

    const Panel& panel_;
    std::vector<Tick> across_, up_, scale_;
    bool is_staggered_ = false;  // the labels across take turns in two rows
    double label_room_ = 0;      // for a tick's label at the left
    Layer heading_;              // from (0, 0) at the top, above the left of the area
    Sides margins_;
};

}  // namespace nefsim::plot
