#include "plot/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "plot/frame.hpp"
#include "plot/lettering.hpp"
#include "support/counts.hpp"
#include "support/error.hpp"

namespace nefsim::plot {
namespace {

constexpr double edge = 4, caption_line = 9, title_line = 13;

struct Cell {
    std::size_t row = 0, first = 0, last = 0;  // its columns
};

struct Grid {
    /// A few wide panels each get a row, and the others fill the first free cell.
    Grid(const std::vector<Panel>& panels, std::size_t columns) : columns(columns) {
        const bool spans = std::ranges::count_if(panels, &Panel::is_wide) <= 3;
        Cell latest{0, 0, columns - 1};
        for (const Panel& panel : panels) {
            if (panel.is_wide && spans) {
                cells.push_back({rows++, 0, columns - 1});
            } else {
                latest = latest.last + 1 == columns ? Cell{rows++} : Cell{latest.row, latest.last + 1, latest.last + 1};
                cells.push_back(latest);
            }
        }
    }

    Point size_of(const Cell& cell, Point whole) const {
        return {whole.x * static_cast<double>(cell.last + 1 - cell.first) / static_cast<double>(columns),
                whole.y / static_cast<double>(rows)};
    }

    std::size_t columns, rows = 0;
    std::vector<Cell> cells;
};

/// The one whose cells have the best shapes.
Grid grid_within(const std::vector<Panel>& panels, Point whole) {
    const auto misfit = [&](std::size_t columns) {
        const Grid grid(panels, columns);
        double sum = 0;
        double filled = 0;
        for (std::size_t i = 0; i < panels.size(); ++i) {
            const Point size = grid.size_of(grid.cells[i], whole);
            sum += std::abs(std::log(size.x / size.y / (panels[i].is_wide ? 2.5 : 1.35)));
            filled += size.x * size.y / (whole.x * whole.y);
        }
        return sum / static_cast<double>(panels.size()) + 1 - filled;
    };
    std::size_t best = 1;
    for (std::size_t columns = 2; columns <= panels.size(); ++columns)
        best = misfit(columns) < misfit(best) - 1e-9 ? columns : best;
    return {panels, best};
}

Grid usual_grid(const std::vector<Panel>& panels) {
    const auto narrow = panels.size() - static_cast<std::size_t>(std::ranges::count_if(panels, &Panel::is_wide));
    if (panels.size() > 12 || narrow == 3) return {panels, 3};
    return {panels, panels.size() == 1 || (narrow == 0 && panels.size() <= 4) ? 1U : 2U};
}

}  // namespace

Drawing lay_out(const Page& page) {
    const std::vector<Panel>& panels = page.panels;
    const double usual_width = panels.size() > 12 ? 270 : panels.size() == 1 && !panels[0].is_wide ? 90 : 180;
    Drawing drawing{{(page.size ? page.size->x : usual_width) * points_per_mm}, {{}}};
    const double room = drawing.size.x - 2 * edge;
    std::vector<Text> title = wrapped(
        {.role = "heading", .words = page.title, .anchor = Text::Anchor::middle, .size = 10, .is_bold = true}, room);
    std::vector<Text> caption = wrapped({.role = "caption", .words = page.caption, .size = 7, .colour = grey}, room);
    const double top = title_line * static_cast<double>(title.size()) + (title.empty() ? 0 : edge);
    const double bottom = caption_line * static_cast<double>(caption.size()) + (caption.empty() ? 0 : edge);

    Point whole{drawing.size.x, page.size ? std::max(page.size->y * points_per_mm - top - bottom, 1.0) : 0};
    const Grid grid = page.size ? grid_within(panels, whole) : usual_grid(panels);
    if (!page.size) whole.y = static_cast<double>(grid.rows) * (grid.rows == 1 ? 62 : 54) * points_per_mm;
    drawing.size.y = top + whole.y + bottom;
    for (std::size_t i = 0; i < title.size(); ++i)
        title[i].at = {drawing.size.x / 2, title_line * static_cast<double>(i + 1)};
    for (std::size_t i = 0; i < caption.size(); ++i)
        caption[i].at = {edge, top + whole.y + caption_line * static_cast<double>(i + 1) - 1};
    for (const std::vector<Text>* lines : {&title, &caption})
        std::ranges::copy(*lines, std::back_inserter(drawing.layers[0].items));

    // The areas of a row or a column line up.
    std::vector<Frame> frames;
    std::vector<Sides> of_row(grid.rows);
    std::vector<Sides> of_column(grid.columns);
    for (const Cell& cell : grid.cells) {
        const Sides& own = frames.emplace_back(panels[frames.size()], grid.size_of(cell, whole)).margins();
        of_row[cell.row].top = std::max(of_row[cell.row].top, own.top);
        of_row[cell.row].bottom = std::max(of_row[cell.row].bottom, own.bottom);
        of_column[cell.first].left = std::max(of_column[cell.first].left, own.left);
        if (panels[frames.size() - 1].is_wide)
            of_column[cell.last].right = std::max(of_column[cell.last].right, own.right);
    }
    const Point unit = grid.size_of({}, whole);
    for (std::size_t i = 0; i < panels.size(); ++i) {
        const auto [row, first, last] = grid.cells[i];
        const double right = panels[i].is_wide ? of_column[last].right : frames[i].margins().right;
        const Area area{
            {unit.x * static_cast<double>(first) + of_column[first].left,
             top + unit.y * static_cast<double>(row) + of_row[row].top, unit.x * static_cast<double>(last + 1) - right,
             top + unit.y * static_cast<double>(row + 1) - of_row[row].bottom},
            panels[i]};
        if (area.width() < 15 || area.height() < 15) {
            throw Error(
                Exit::bad_input,
                fmt::format(
                    "{:.0f} x {:.0f} mm is too small for {}\ngive a larger --size, or choose fewer with --probe",
                    drawing.size.x / points_per_mm, drawing.size.y / points_per_mm, counted(panels.size(), "panel")));
        }
        drawing.layers.push_back(frames[i].draw(area));
    }
    return drawing;
}

}  // namespace nefsim::plot
