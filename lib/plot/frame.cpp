#include "plot/frame.hpp"

#include <algorithm>
#include <utility>

#include "plot/colours.hpp"
#include "plot/formats.hpp"
#include "plot/lettering.hpp"
#include "plot/series.hpp"

namespace nefsim::plot {
namespace {

using enum Text::Anchor;

constexpr double small = 7;  // the size of all text but titles and the labels of axes
constexpr double row = 10, tick = 2.5, half_digit = 2.5;
constexpr double bar_gap = 6, bar_width = 6;

Text small_text(const char* role, Point at, std::string words, Text::Anchor anchor = start, Colour colour = ink) {
    return {role, at, std::move(words), anchor, small, colour};
}

double widest(const std::vector<Tick>& ticks) {
    double width = 0;
    for (const Tick& own : ticks) width = std::max(width, width_of(fitted(small_text("", {}, own.label), 200)));
    return width;
}

std::vector<Tick> ticks_for(const Axis& axis, double length, double number_spacing, double name_spacing) {
    const double spacing = axis.kind == Axis::Kind::categories ? name_spacing : number_spacing;
    const double most = axis.kind == Axis::Kind::categories ? 60 : 10;
    return axis.ticks(static_cast<std::size_t>(std::clamp(length / spacing, 3.0, most)));
}

bool is_named_by_label(const Panel& panel) {
    const auto names = [&](const std::string& label) {
        return label == panel.name || label.starts_with(panel.name + " (");
    };
    return names(panel.x.label) || names(panel.y.label) || (panel.map && names(panel.map->scale.label));
}

Text upright_label(double x, const Area& area, const std::string& words) {
    return fitted({.role = "label",
                   .at = {x, (area.top + area.bottom) / 2},
                   .words = words,
                   .anchor = middle,
                   .is_upright = true},
                  area.height() + 3 * row);
}

}  // namespace

Frame::Frame(const Panel& panel, Point cell) : panel_(panel), up_(ticks_for(panel.y, cell.y - 45, 16, 8)) {
    label_room_ = std::min(widest(up_), 0.3 * cell.x);
    margins_.left = row + 6 + label_room_ + 2 * tick;
    if (panel.map) scale_ = ticks_for(panel.map->scale, cell.y - 45, 20, 20);
    const bool has_values = std::ranges::count(panel.series, Series::Style::bars, &Series::style) > 0;
    margins_.right = panel.map ? bar_gap + bar_width + widest(scale_) + 2 * row : has_values ? 36 : 12;
    const double width = cell.x - margins_.left - margins_.right;
    across_ = ticks_for(panel.x, width, 18, 14);
    const auto are_crowded = [&] { return (widest(across_) + 4) * static_cast<double>(across_.size()) > width; };
    if (panel.x.kind != Axis::Kind::categories && are_crowded())
        across_ = ticks_for(panel.x, width, widest(across_) + 12, 0);
    is_staggered_ = are_crowded();
    margins_.bottom = (is_staggered_ ? 3.8 : 2.9) * row;
    lay_out_heading(width);
}

void Frame::lay_out_heading(double room) {
    Point next{0, row};
    // Gives the place of something that wide, in the present row or in a new one.
    const auto take = [&](double width) {
        if (next.x > 0 && next.x + width > room + 8) next = {0, next.y + row};
        return Point{std::exchange(next.x, next.x + width + 7), next.y};
    };
    const auto add = [&](Text text, double indent = 0) {
        text = fitted(std::move(text), room - indent);
        const Point at = take(indent + width_of(text));
        text.at = {at.x + indent, at.y};
        heading_.items.emplace_back(std::move(text));
        return at;
    };
    if (!is_named_by_label(panel_)) add({.role = "title", .words = panel_.name, .is_bold = true});
    if (!panel_.legend_title.empty()) add(small_text("legend-title", {}, panel_.legend_title + ':'));
    for (const LegendEntry& entry : panel_.legend) {
        const double width = entry.style == Series::Style::line ? 9 : 5;
        const Point at = add(small_text("legend", {}, entry.label), width + 2.5);
        draw_sample(entry, {at.x, at.y - half_digit}, width, heading_);
    }
    for (const Text& line : wrapped(small_text("note", {}, panel_.note, start, grey), room)) add(line);
    margins_.top = heading_.items.empty() ? 7 : next.y + 5;
}

void Frame::draw_axes(const Area& area, Layer& layer) const {
    Path ticks{"ticks", Path::Form::strokes};
    const double spacing = area.width() / static_cast<double>(std::max<std::size_t>(across_.size(), 1));
    for (std::size_t i = 0; i < across_.size(); ++i) {
        const double x = area.x_of(across_[i].value);
        const double drop = is_staggered_ && i % 2 == 1 ? 0.9 * row : 0;
        ticks.points.insert(ticks.points.end(), {{x, area.bottom}, {x, area.bottom + tick + drop}});
        layer.items.emplace_back(
            fitted(small_text("x", {x, area.bottom + row + drop}, across_[i].label, middle), 2 * spacing - 4));
    }
    for (const auto& [value, label] : up_) {
        const double y = area.y_of(value);
        ticks.points.insert(ticks.points.end(), {{area.left, y}, {area.left - tick, y}});
        layer.items.emplace_back(
            fitted(small_text("y", {area.left - 2 * tick, y + half_digit}, label, end), label_room_ + 0.1));
    }
    layer.items.emplace_back(std::move(ticks));
    layer.items.emplace_back(
        Path{"axes", Path::Form::line, {{area.left, area.top}, {area.left, area.bottom}, {area.right, area.bottom}}});
    const Point below{(area.left + area.right) / 2, area.bottom + margins_.bottom - 0.7 * row};
    layer.items.emplace_back(fitted({"label", below, panel_.x.label, middle}, area.width() + row));
    layer.items.emplace_back(upright_label(area.left - margins_.left + row + 1, area, panel_.y.label));
}

void Frame::draw_scale(const Area& area, Layer& layer) const {
    const HeatMap& map = *panel_.map;
    HeatMap bar{area_height, 1, {}, 0, 0, {"", 0, area_height}, map.palette};
    for (std::size_t i = 0; i < area_height; ++i) bar.cells.push_back(static_cast<double>(i) + 0.5);
    Picture picture = picture_of(bar, 8);
    picture.corner = {area.right + bar_gap, area.top};
    picture.size = {bar_width, area.height()};
    layer.items.emplace_back(std::move(picture));
    for (const auto& [value, label] : scale_) {
        const Point at{area.right + bar_gap + bar_width + tick,
                       area.bottom - map.scale.share(value) * area.height() + half_digit};
        layer.items.emplace_back(small_text("scale", at, label));
    }
    layer.items.emplace_back(upright_label(area.right + margins_.right - 0.7 * row, area, map.scale.label));
}

Layer Frame::draw(const Area& area) const {
    Layer layer = heading_;
    layer.name = panel_.name;
    const auto move = [&](Point& point) { point = {point.x + area.left, point.y + area.top - margins_.top}; };
    for (auto& item : layer.items) {
        if (auto* text = std::get_if<Text>(&item)) move(text->at);
        if (auto* path = std::get_if<Path>(&item)) std::ranges::for_each(path->points, move);
    }
    if (panel_.map) {
        draw_map(area, layer);
        draw_scale(area, layer);
    }
    draw_axes(area, layer);
    for (const Series& series : panel_.series) draw_series(series, area, layer);
    return layer;
}

}  // namespace nefsim::plot
