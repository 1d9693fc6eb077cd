#include "plot/svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "plot/colours.hpp"
#include "support/error.hpp"

namespace nefsim::plot {
namespace {

// In pixels. Inside a panel, (0, 0) is the top left corner of its area.
constexpr double width = area_width, height = area_height;
constexpr double top_margin = 36, bottom_margin = 66, title_height = 40;
constexpr double letter_width = 8.5;  // about, since the viewer chooses the font
constexpr double widest_label = 320, second_row = 18;

/// The characters of users' text, each as it may stand in XML.
std::vector<std::string> letters_of(const std::string& text) {
    static const std::map<std::string, std::string> replacements{
        {"<", "&lt;"}, {">", "&gt;"}, {"&", "&amp;"}, {"\uFFFE", "\uFFFD"}, {"\uFFFF", "\uFFFD"}};
    std::vector<std::string> letters;
    for (const char byte : printable(text)) {
        if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80) letters.emplace_back();
        letters.back() += byte;
    }
    for (std::string& letter : letters) {
        if (replacements.contains(letter)) letter = replacements.at(letter);
    }
    return letters;
}

double width_of(const std::string& text) {
    return std::min(static_cast<double>(letters_of(text).size()) * letter_width, widest_label);
}

double width_of(const std::vector<Tick>& ticks) {
    double widest = 0;
    for (const Tick& tick : ticks) widest = std::max(widest, width_of(tick.label));
    return widest;
}

/// What does not fit into `room` pixels is cut from the middle, since labels mostly differ at their ends.
std::string content(const std::string& text, double room) {
    const std::vector<std::string> letters = letters_of(text);
    const std::size_t most = std::max<std::size_t>(std::lround(room / letter_width), 3);
    std::string safe;
    for (std::size_t i = 0; i < letters.size(); ++i) {
        const bool is_kept = letters.size() <= most || i < (most - 1) / 2 || letters.size() - i <= most / 2;
        safe += is_kept ? letters[i] : i == (most - 1) / 2 ? "…" : "";
    }
    return safe;
}

/// A panel's ticks, and the room that its labels need.
struct Frame {
    explicit Frame(const Panel& panel)
        : across(panel.x.ticks(panel.x.kind == Axis::Kind::categories ? 24 : 10)),
          up(panel.y.ticks(panel.y.kind == Axis::Kind::categories ? colour_count : 6)),
          scale(panel.map ? panel.map->scale.ticks(5) : std::vector<Tick>()),
          spacing(width / static_cast<double>(std::max<std::size_t>(across.size(), 1))),
          is_staggered(width_of(across) > spacing),
          left(std::max(width_of(up) + 22, 56.0)),
          right(panel.map ? width_of(scale) + 60 : width_of(panel.legend_title) + 14) {
        for (const std::string& label : panel.legend) right = std::max(right, width_of(label) + 34);
    }

    std::vector<Tick> across, up, scale;
    double spacing;      // of the ticks across
    bool is_staggered;   // their labels take turns in two rows
    double left, right;  // how far the outermost labels stand from the area
};

class PanelWriter {
public:
    PanelWriter(const Panel& panel, std::string& out) : panel_(panel), frame_(panel), out_(out) {}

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

    void text(double x, double y, std::string_view style, const std::string& words, double room = widest_label) {
        if (!words.empty()) add("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, style, content(words, room));
    }

    void upright_label(double x, const std::string& words) {
        text(-height / 2, x, R"svg(transform="rotate(-90)" text-anchor="middle")svg", words, height + 50);
    }

    void axes() {
        const bool has_grid = !panel_.map && panel_.y.kind == Axis::Kind::linear;
        const double drop = frame_.is_staggered ? second_row : 0;
        for (std::size_t i = 0; i < frame_.across.size(); ++i) {
            const auto& [value, label] = frame_.across[i];
            const double own_drop = i % 2 == 0 ? 0 : drop;
            add("<path d=\"M{:.1f} {}v{}\" stroke=\"#222\"/>", x_of(value), height, 5 + own_drop);
            text(x_of(value), height + 22 + own_drop, R"(class="x" text-anchor="middle")", label, 2 * frame_.spacing);
        }
        for (const auto& [value, label] : frame_.up) {
            if (has_grid) add("<path d=\"M0 {:.1f}h{}\" stroke=\"#e6e6e6\"/>", y_of(value), width);
            add("<path d=\"M0 {:.1f}h-5\" stroke=\"#222\"/>", y_of(value));
            text(-9, y_of(value) + 5, R"(class="y" text-anchor="end")", label);
        }
        add("<path d=\"M0 0V{}H{}\" fill=\"none\" stroke=\"#222\"/>\n", height, width);
        text(width / 2, height + 42 + drop, R"(text-anchor="middle")", panel_.x.label, width);
        upright_label(-frame_.left, panel_.y.label);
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
        for (const auto& [value, label] : frame_.scale) {
            text(bar_left + bar_width + 6, (1 - map.scale.share(value)) * height + 5, R"(class="scale")", label);
        }
        upright_label(width + frame_.right, map.scale.label);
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
            text(x_of(std::max(x, 0.0)) + 8, y_of(y) + 5, R"(class="value")", fmt::format("{:.4g}", x));
        }
    }

    void legend() {
        constexpr double left = width + 14, spacing = 19;
        text(left, 8, R"(font-size="14" fill="#666")", panel_.legend_title);
        for (std::size_t i = 0; i < panel_.legend.size(); ++i) {
            const double y = 24 + spacing * static_cast<double>(i);
            add("<path d=\"M{} {}h14\" stroke=\"{}\" stroke-width=\"4\"/>", left, y, series_colour(i));
            text(left + 20, y + 5, R"(class="legend" font-size="14")", panel_.legend[i]);
        }
    }

    const Panel& panel_;
    Frame frame_;
    std::string& out_;
};

}  // namespace

std::string to_svg(const std::string& title, const std::vector<Panel>& panels) {
    double left_margin = 0;
    double right_margin = 100;  // for the values of bars
    for (const Panel& panel : panels) {
        const Frame frame(panel);
        left_margin = std::max(left_margin, std::ceil(frame.left) + 28);
        right_margin = std::max(right_margin, std::ceil(frame.right) + 12);
    }
    const double cell_width = left_margin + width + right_margin;
    constexpr double cell_height = top_margin + height + bottom_margin;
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
