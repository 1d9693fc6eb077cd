#include "plot/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "plot/colours.hpp"
#include "support/error.hpp"

namespace nefsim::plot {
namespace {

// In pixels. Inside a panel, (0, 0) is the top left corner of its area.
constexpr double width = area_width, height = area_height;
constexpr double left_margin = 100, right_margin = 150, top_margin = 36, bottom_margin = 62, title_height = 40;
constexpr double letter_width = 8.5;  // about, since the viewer chooses the font

bool starts_letter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80; }

/// Users' text as content of an element, cut to about `room` pixels.
std::string content(const std::string& text, double room) {
    constexpr std::array<const char*, 3> entities{"&lt;", "&gt;", "&amp;"};
    std::string safe;
    double used = 0;
    for (const char byte : printable(text)) {
        if (starts_letter(byte) && (used += letter_width) > room) return safe + "…";
        const std::size_t special = std::string_view("<>&").find(byte);
        safe += special == std::string_view::npos ? std::string(1, byte) : entities[special];
    }
    return safe;
}

class PanelWriter {
public:
    PanelWriter(const Panel& panel, std::string& out) : panel_(panel), out_(out) {}

    void write() {
        text(0, -12, R"(font-size="18" font-weight="bold")", panel_.title, width * (panel_.note.empty() ? 1 : 0.35));
        text(width, -12, R"(text-anchor="end" font-size="13" fill="#666")", panel_.note, width * 0.75);
        if (panel_.map) heat_map(*panel_.map);
        axes();
        for (const Series& series : panel_.series) draw(series);
        legend();
    }

private:
    template <class... Values>
    void add(fmt::format_string<Values...> pattern, Values&&... values) {
        fmt::format_to(std::back_inserter(out_), pattern, std::forward<Values>(values)...);
    }

    double x_of(double value) const { return panel_.x.share(value) * width; }
    double y_of(double value) const { return (1 - panel_.y.share(value)) * height; }

    void text(double x, double y, std::string_view style, const std::string& words, double room) {
        if (!words.empty()) add("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, style, content(words, room));
    }

    void upright_label(double x, const std::string& words) {
        text(-height / 2, x, R"svg(transform="rotate(-90)" text-anchor="middle")svg", words, height + 50);
    }

    void axes() {
        const bool has_grid = !panel_.map && panel_.y.kind == Axis::Kind::linear;
        const std::vector<Tick> across = panel_.x.ticks(10);
        for (const Tick& tick : across) {
            add("<path d=\"M{:.1f} {}v5\" stroke=\"#222\"/>", x_of(tick.value), height);
            text(x_of(tick.value), height + 22, R"(class="x" text-anchor="middle")", tick.label,
                 std::max(width / static_cast<double>(across.size()), 9 * letter_width));
        }
        std::size_t longest = 0;
        for (const Tick& tick : panel_.y.ticks(panel_.y.kind == Axis::Kind::categories ? colour_count : 6)) {
            if (has_grid) add("<path d=\"M0 {:.1f}h{}\" stroke=\"#e6e6e6\"/>", y_of(tick.value), width);
            add("<path d=\"M0 {:.1f}h-5\" stroke=\"#222\"/>", y_of(tick.value));
            text(-9, y_of(tick.value) + 5, R"(class="y" text-anchor="end")", tick.label, left_margin);
            longest = std::max(longest, tick.label.size());
        }
        add("<path d=\"M0 0V{}H{}\" fill=\"none\" stroke=\"#222\"/>\n", height, width);
        text(width / 2, height + 44, R"(text-anchor="middle")", panel_.x.label, width);
        upright_label(-std::clamp(static_cast<double>(longest) * letter_width + 22, 56.0, left_margin - 14),
                      panel_.y.label);
    }

    void picture(double x, double across, const std::string& address) {
        add(R"(<image x="{:.1f}" width="{:.1f}" height="{}" preserveAspectRatio="none" image-rendering="optimizeSpeed" )"
            "style=\"image-rendering:pixelated\" xlink:href=\"{}\"/>\n",
            x, across, height, address);
    }

    void heat_map(const HeatMap& map) {
        const double across = x_of(map.right) - x_of(map.left);
        const auto pixels = static_cast<std::size_t>(std::clamp(std::round(across), 1.0, width));
        picture(x_of(map.left), across, picture_of(map, std::max(pixels, map.columns)));

        constexpr double bar_left = width + 16, bar_width = 14;
        HeatMap bar{area_height, 1, {}, 0, 0, {"", 0, height}, map.palette};
        for (std::size_t i = 0; i < area_height; ++i) bar.cells.push_back(static_cast<double>(i) + 0.5);
        picture(bar_left, bar_width, picture_of(bar, 1));
        std::size_t longest = 0;
        for (const Tick& tick : map.scale.ticks(5)) {
            longest = std::max(longest, tick.label.size());
            text(bar_left + bar_width + 6, (1 - map.scale.share(tick.value)) * height + 5, R"(class="scale")",
                 tick.label, 90);
        }
        upright_label(std::min(bar_left + static_cast<double>(longest) * letter_width + 44, width + right_margin - 6),
                      map.scale.label);
    }

    /// `step` gives what comes before point i, and `after` follows each.
    template <class Step>
    void path(const Series& series, const char* kind, const std::string& style, Step step,
              const std::string& after = "") {
        add("<path class=\"{}\" {} d=\"", kind, style);
        for (std::size_t i = 0; i < series.points.size(); ++i) {
            add("{}{:.1f} {:.1f}{}", step(i), x_of(series.points[i].x), y_of(series.points[i].y), after);
        }
        add("\"/>\n");
    }

    void draw(const Series& series) {
        using enum Series::Style;
        const char* colour = series_colour(series.colour);
        const auto stroke = [&](double thickness, double opacity = 1) {
            return fmt::format(
                R"(fill="none" stroke="{}" stroke-width="{}" stroke-opacity="{}" stroke-linecap="round" stroke-linejoin="round")",
                colour, thickness, opacity);
        };
        const auto joined = [](std::size_t i) { return i == 0 ? 'M' : 'L'; };
        const auto apart = [](std::size_t) { return 'M'; };
        switch (series.style) {
            case line: return path(series, "line", stroke(series.points.size() > area_width ? 1.2 : 2), joined);
            case band:
                return path(series, "band", fmt::format(R"(fill="{0}" stroke="{0}" opacity="0.2")", colour), joined);
            case dots: return path(series, "dots", stroke(4, 0.35), apart, "h.01");
            case marks: return path(series, "marks", stroke(8), apart, "h.01");
            case whiskers:
                return path(
                    series, "whiskers", stroke(2), [](std::size_t i) { return i % 2 == 0 ? 'M' : 'L'; },
                    "m-5 0h10m-5 0");
            case spikes: {
                const double half = std::clamp(0.4 * (y_of(0) - y_of(1)), 0.6, 20.0);
                return path(series, "spikes", R"(stroke="#000" stroke-width="1.2")", apart,
                            fmt::format("m0-{:.1f}v{:.1f}", half, 2 * half));
            }
            case bars: return draw_bars(series);
        }
    }

    void draw_bars(const Series& series) {
        const double thickness = std::min(0.7 * (y_of(0) - y_of(1)), 48.0);
        for (const auto [x, y] : series.points) {
            add("<path class=\"bar\" d=\"M{:.1f} {:.1f}H{:.1f}\" stroke=\"{}\" stroke-width=\"{:.1f}\"/>", x_of(0),
                y_of(y), x_of(x), series_colour(series.colour), thickness);
            text(x_of(std::max(x, 0.0)) + 8, y_of(y) + 5, R"(class="value")", fmt::format("{:.4g}", x), right_margin);
        }
    }

    void legend() {
        constexpr double left = width + 14, spacing = 19;
        text(left, 8, R"(font-size="14" fill="#666")", panel_.legend_title, right_margin - 14);
        for (std::size_t i = 0; i < panel_.legend.size(); ++i) {
            const double y = 24 + spacing * static_cast<double>(i);
            add("<path d=\"M{} {}h14\" stroke=\"{}\" stroke-width=\"4\"/>", left, y, series_colour(i));
            text(left + 20, y + 5, R"(class="legend" font-size="14")", panel_.legend[i], right_margin - 30);
        }
    }

    const Panel& panel_;
    std::string& out_;
};

}  // namespace

std::string to_svg(const std::string& title, const std::vector<Panel>& panels) {
    constexpr double cell_width = left_margin + width + right_margin, cell_height = top_margin + height + bottom_margin;
    const std::size_t columns = panels.size() <= 3 ? 1 : panels.size() <= 12 ? 2 : 3;
    const std::size_t rows = (panels.size() + columns - 1) / columns;
    const double whole_width = cell_width * static_cast<double>(columns);
    std::string svg = fmt::format(
        "{0}\n"
        R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{1}" height="{2}" )"
        R"(viewBox="0 0 {1} {2}" font-family="Helvetica, Arial, sans-serif" font-size="15" fill="#222">)"
        "\n<rect width=\"{1}\" height=\"{2}\" fill=\"#fff\"/>\n"
        "<text x=\"{3}\" y=\"28\" font-size=\"20\" text-anchor=\"middle\">{4}</text>\n",
        svg_mark, whole_width, title_height + cell_height * static_cast<double>(rows), whole_width / 2,
        content(title, 0.8 * whole_width));
    for (std::size_t i = 0; i < panels.size(); ++i) {
        const std::size_t column = i / rows;
        svg += fmt::format("<g class=\"panel\" transform=\"translate({} {})\">\n",
                           left_margin + cell_width * static_cast<double>(column),
                           title_height + top_margin + cell_height * static_cast<double>(i % rows));
        PanelWriter(panels[i], svg).write();
        svg += "</g>\n";
    }
    return svg + "</svg>\n";
}

}  // namespace nefsim::plot
