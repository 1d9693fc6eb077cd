// The only file that knows cairo.
#include <cairo-pdf.h>
#include <cairo.h>

#include <cmath>
#include <filesystem>
#include <memory>
#include <numbers>

#include "plot/formats.hpp"
#include "support/output_file.hpp"

namespace nefsim::plot {
namespace {

using namespace std::string_view_literals;
using Surface = std::unique_ptr<cairo_surface_t, decltype([](cairo_surface_t* own) { cairo_surface_destroy(own); })>;
using Context = std::unique_ptr<cairo_t, decltype([](cairo_t* own) { cairo_destroy(own); })>;

constexpr double dots_per_point = 300.0 / 72;
/// Two chunks that cairo does not write, with their checksums: the resolution, and the program's name.
constexpr std::string_view png_chunks =
    "\0\0\0\x09pHYs\0\0\x2e\x23\0\0\x2e\x23\x01\x78\xa5\x3f\x76"
    "\0\0\0\x0ftEXtSoftware\0nefsim\x7d\xf6\x7a\x51"sv;
constexpr std::size_t png_header_bytes = 33;

void check(cairo_status_t status) {
    if (status == CAIRO_STATUS_SUCCESS) return;
    throw Error(Exit::no_resources, std::string("cannot draw the figure: ") + cairo_status_to_string(status));
}

cairo_status_t append_to(void* text, const unsigned char* bytes, unsigned count) {
    static_cast<std::string*>(text)->append(bytes, bytes + count);
    return CAIRO_STATUS_SUCCESS;
}

Surface image_of(double width, double height) {
    Surface surface(cairo_image_surface_create(CAIRO_FORMAT_RGB24, static_cast<int>(std::lround(width)),
                                               static_cast<int>(std::lround(height))));
    check(cairo_surface_status(surface.get()));
    return surface;
}

Surface image_of(const Picture& picture) {
    const std::size_t rows = picture.pixels.size() / picture.columns;
    Surface surface = image_of(static_cast<double>(picture.columns), static_cast<double>(rows));
    // Rows of four bytes a pixel are never padded.
    std::ranges::copy(picture.pixels, reinterpret_cast<Colour*>(cairo_image_surface_get_data(surface.get())));
    cairo_surface_mark_dirty(surface.get());
    return surface;
}

std::string png_of(const Surface& surface) {
    std::string bytes;
    check(cairo_surface_write_to_png_stream(surface.get(), append_to, &bytes));
    return bytes;
}

class Painter {
public:
    explicit Painter(const Surface& surface, double scale = 1)
        : context_(cairo_create(surface.get())), c_(context_.get()) {
        cairo_scale(c_, scale, scale);
        cairo_set_line_join(c_, CAIRO_LINE_JOIN_ROUND);
        // Without hinting, text is as wide at every scale.
        cairo_font_options_t* options = cairo_font_options_create();
        cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
        cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
        cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
        cairo_set_font_options(c_, options);
        cairo_font_options_destroy(options);
    }

    void paint(const Drawing& drawing) {
        set_colour(paper);
        cairo_paint(c_);
        for (const Layer& layer : drawing.layers) {
            for (const auto& item : layer.items) std::visit([this](const auto& own) { draw(own); }, item);
        }
        check(cairo_status(c_));
    }

    /// Leaves its font selected.
    double measure(const Text& text) {
        cairo_select_font_face(c_, "Helvetica", CAIRO_FONT_SLANT_NORMAL,
                               text.is_bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
        cairo_set_font_size(c_, text.size);
        cairo_text_extents_t extents;
        cairo_text_extents(c_, text.words.c_str(), &extents);
        return extents.x_advance;
    }

private:
    void set_colour(Colour colour, double opacity = 1) {
        const auto channel = [&](unsigned shift) { return (colour >> shift & 0xFFU) / 255.0; };
        cairo_set_source_rgba(c_, channel(16), channel(8), channel(0), opacity);
    }

    void draw(const Path& path) {
        using enum Path::Form;
        set_colour(path.colour, path.opacity);
        cairo_set_line_width(c_, path.width);
        cairo_set_line_cap(c_, path.form == strokes ? CAIRO_LINE_CAP_BUTT : CAIRO_LINE_CAP_ROUND);
        for (std::size_t i = 0; i < path.points.size(); ++i) {
            const auto [x, y] = path.points[i];
            i == 0 || path.form == dots || (path.form == strokes && i % 2 == 0) ? cairo_move_to(c_, x, y)
                                                                                : cairo_line_to(c_, x, y);
            if (path.form == dots) cairo_line_to(c_, x + 0.01, y);
        }
        path.form == area ? cairo_fill(c_) : cairo_stroke(c_);
    }

    void draw(const Text& text) {
        cairo_save(c_);
        set_colour(text.colour);
        cairo_translate(c_, text.at.x, text.at.y);
        if (text.is_upright) cairo_rotate(c_, -std::numbers::pi / 2);
        cairo_move_to(c_, -measure(text) * static_cast<int>(text.anchor) / 2, 0);
        cairo_show_text(c_, text.words.c_str());
        cairo_new_path(c_);
        cairo_restore(c_);
    }

    void draw(const Picture& picture) {
        const Surface image = image_of(picture);
        const double columns = cairo_image_surface_get_width(image.get());
        const double rows = cairo_image_surface_get_height(image.get());
        cairo_save(c_);
        cairo_translate(c_, picture.corner.x, picture.corner.y);
        cairo_scale(c_, picture.size.x / columns, picture.size.y / rows);
        cairo_set_source_surface(c_, image.get(), 0, 0);
        cairo_pattern_set_filter(cairo_get_source(c_), CAIRO_FILTER_NEAREST);
        cairo_paint(c_);
        cairo_restore(c_);
    }

    Context context_;
    cairo_t* c_;
};

}  // namespace

std::string to_png(const Drawing& drawing) {
    const Surface surface = image_of(drawing.size.x * dots_per_point, drawing.size.y * dots_per_point);
    Painter(surface, dots_per_point).paint(drawing);
    return png_of(surface).insert(png_header_bytes, png_chunks);
}

std::string to_png(const Picture& picture) { return png_of(image_of(picture)); }

std::string to_pdf(const Drawing& drawing) {
    std::string bytes;
    const Surface surface(cairo_pdf_surface_create_for_stream(append_to, &bytes, drawing.size.x, drawing.size.y));
    cairo_pdf_surface_restrict_to_version(surface.get(),
                                          CAIRO_PDF_VERSION_1_4);  // later ones compress the creator's name
    cairo_pdf_surface_set_metadata(surface.get(), CAIRO_PDF_METADATA_CREATOR, "nefsim");
    Painter(surface).paint(drawing);
    cairo_surface_finish(surface.get());
    check(cairo_surface_status(surface.get()));
    return bytes;
}

bool is_figure(const std::string& path) {
    constexpr std::uintmax_t largest = 256 << 20;
    const std::string start = first_line(path, svg_mark.size());
    if (!start.starts_with("%PDF") && !start.starts_with("\x89PNG")) return start == svg_mark;
    if (std::filesystem::file_size(path) > largest) return false;
    const std::string bytes = read_file(path);
    return bytes.find(start[0] == '%' ? "/Creator (nefsim)"sv : png_chunks) != std::string::npos;
}

double width_of(const Text& text) {
    static const Surface surface = image_of(1, 1);
    static Painter ruler(surface);
    return ruler.measure(text);
}

}  // namespace nefsim::plot
