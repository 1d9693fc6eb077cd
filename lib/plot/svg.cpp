#include <fmt/format.h>

#include <array>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

#include "plot/formats.hpp"
#include "plot/lettering.hpp"

namespace nefsim::plot {
namespace {

std::string escaped(const std::string& words) {
    std::string safe;
    for (const char letter : words)
        safe += letter == '<' ? "&lt;" : letter == '>' ? "&gt;" : letter == '&' ? "&amp;" : std::string(1, letter);
    return safe;
}

std::string base64(const std::string& bytes) {
    using namespace boost::archive::iterators;
    using Letters = base64_from_binary<transform_width<std::string::const_iterator, 6, 8>>;
    return std::string(Letters(bytes.begin()), Letters(bytes.end())).append((3 - bytes.size() % 3) % 3, '=');
}

std::string element_of(const Path& path) {
    using enum Path::Form;
    std::string text = fmt::format(R"(<path class="{}" )", path.role);
    text += path.form == area
                ? fmt::format(R"(fill="#{:06x}")", path.colour)
                : fmt::format(R"(fill="none" stroke="#{:06x}" stroke-width="{:.3g}")", path.colour, path.width);
    if (path.form == line || path.form == dots) text += R"( stroke-linecap="round" stroke-linejoin="round")";
    if (path.opacity < 1) text += fmt::format(R"( opacity="{}")", path.opacity);
    text += " d=\"";
    for (std::size_t i = 0; i < path.points.size(); ++i) {
        const bool moves = i == 0 || path.form == dots || (path.form == strokes && i % 2 == 0);
        fmt::format_to(std::back_inserter(text), "{}{:.2f} {:.2f}{}", moves ? 'M' : 'L', path.points[i].x,
                       path.points[i].y, path.form == dots ? "h.01" : "");
    }
    return text + "\"/>";
}

std::string element_of(const Text& text) {
    constexpr std::array anchors{"start", "middle", "end"};
    return fmt::format(
        R"(<text class="{}" x="{:.2f}" y="{:.2f}" text-anchor="{}" font-size="{}" fill="#{:06x}"{}{}>{}</text>)",
        text.role, text.at.x, text.at.y, anchors.at(static_cast<std::size_t>(text.anchor)), text.size, text.colour,
        text.is_bold ? R"( font-weight="bold")" : "",
        text.is_upright ? fmt::format(" transform=\"rotate(-90 {:.2f} {:.2f})\"", text.at.x, text.at.y) : "",
        escaped(text.words));
}

std::string element_of(const Picture& picture) {
    return fmt::format(
        R"(<image x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" preserveAspectRatio="none" )"
        R"(image-rendering="optimizeSpeed" style="image-rendering:pixelated" xlink:href="data:image/png;base64,{}"/>)",
        picture.corner.x, picture.corner.y, picture.size.x, picture.size.y, base64(to_png(picture)));
}

}  // namespace

std::string to_svg(const Drawing& drawing) {
    const auto [width, height] = drawing.size;
    std::string svg = fmt::format(
        "{0}\n"
        R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{1:.5g}mm" height="{2:.5g}mm" )"
        R"(viewBox="0 0 {3:.2f} {4:.2f}" font-family="Helvetica, Arial, sans-serif">)"
        "\n<rect width=\"{3:.2f}\" height=\"{4:.2f}\" fill=\"#fff\"/>\n",
        svg_mark, width / points_per_mm, height / points_per_mm, width, height);
    for (const Layer& layer : drawing.layers) {
        if (!layer.name.empty())
            svg += fmt::format("<g class=\"panel\"><title>{}</title>\n", escaped(legible(layer.name)));
        for (const auto& item : layer.items)
            svg += std::visit([](const auto& own) { return element_of(own); }, item) + '\n';
        if (!layer.name.empty()) svg += "</g>\n";
    }
    return svg + "</svg>\n";
}

}  // namespace nefsim::plot
