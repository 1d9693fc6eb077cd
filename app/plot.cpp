#include <fmt/format.h>

#include <charconv>

#include "app/options.hpp"
#include "app/output.hpp"
#include "app/selection_options.hpp"
#include "plot/figure.hpp"
#include "support/counts.hpp"
#include "support/output_file.hpp"

namespace nefsim::app {
namespace {

plot::Point size_in(const std::string& text) {
    constexpr double least = 20, most = 1000;
    plot::Point size;
    const char* end = text.data() + text.size();
    const char* cross = std::from_chars(text.data(), end, size.x).ptr;
    const bool is_whole =
        cross != end && (*cross == 'x' || *cross == 'X') && std::from_chars(cross + 1, end, size.y).ptr == end;
    if (is_whole && size.x >= least && size.x <= most && size.y >= least && size.y <= most) return size;
    throw Error(
        Exit::bad_input,
        fmt::format("--size is '{}', but must be WxH in millimetres from {} to {}, such as 90x60", text, least, most));
}

plot::Request requested_figure(const Arguments& arguments, const results::Result& result) {
    for (const char* option : {"--by", "--where", "--per", "--against", "--band", "--overlay", "--histogram"}) {
        if (result.is_one_run() && arguments.has(option))
            throw Error(Exit::bad_input, fmt::format("{} needs all the runs of a sweep", option));
    }
    const std::vector<std::string> against = arguments.all("--against");
    const bool histogram = arguments.has("--histogram");
    refuse_if(against.size() > 2, "--against is given more than twice\none key gives curves, and two a heat map");
    refuse_if(histogram && !against.empty(),
              "--histogram has the metric on its x axis, so it takes no --against\n--by chooses its colours");
    refuse_if(arguments.has("--overlay") && (histogram || against.size() == 2),
              "--overlay draws points beside curves, and not in a histogram or a heat map");
    const std::string band = arguments.choice("--band", {"ci", "sd", "range"});
    return {.selection = requested_selection(arguments),
            .against = against,
            .band = band == "sd"      ? plot::Band::deviation
                    : band == "range" ? plot::Band::range
                                      : plot::Band::interval,
            .overlay = arguments.text("--overlay"),
            .histogram = histogram,
            .has_chosen_probes = arguments.has("--probe"),
            .size = arguments.has("--size") ? std::optional(size_in(arguments.text("--size"))) : std::nullopt,
            .title = arguments.text("--title"),
            .x_label = arguments.text("--xlabel"),
            .y_label = arguments.text("--ylabel")};
}

int execute_plot(const Arguments& arguments) {
    const results::Result result = open_result(arguments);
    const plot::Request request = requested_figure(arguments, result);
    const std::string path = output_path(arguments, ".svg");
    std::vector<std::string> in_use = result.files();
    in_use.push_back(request.overlay);
    plot::check_figure_path(path, in_use, arguments.has("--force"));
    const plot::Figure figure = plot::draw(result, request);
    plot::write_figure(path, figure.drawing);
    for (const Problem& warning : figure.warnings) print_warning(warning);
    if (!arguments.has("--quiet") && !is_stream(path)) print(path + ": " + counted(figure.panels, "panel"));
    return 0;
}

}  // namespace

Command plot_command() {
    return {"plot", "Draws a result, with a panel for each probe",
            with_result_options(with_selection_options({
                {"-o,--output", "FILE", "A .png, a .pdf, or else SVG; - is standard output. By default RESULT.svg"},
                {"--against", "KEY", "The key of a sweep on the x axis of its metrics; a second gives heat maps"},
                {"--band", "KIND", "What surrounds a mean: ci (the default), sd or range"},
                {"--overlay", "CSV", "Draws a table of keys and metrics as points beside the model"},
                {"--histogram", "", "Draws the distribution of each metric"},
                {"--size", "WxH", "In millimetres, such as 90x60"},
                {"--title", "TEXT", "Stands above the figure"},
                {"--xlabel", "TEXT", "Replaces the label of each x axis"},
                {"--ylabel", "TEXT", "Replaces the label of each y axis"},
                {"--force", "", "Replaces FILE even if it is no earlier figure"},
                {"-q,--quiet", "", "Does not say what was written"},
            })),
            "  nefsim plot lorenz.h5 -o lorenz.png\n"
            "  nefsim plot trials.h5 --probe reaction_time --where stopped --overlay data.csv --size 90x60 -o rt.pdf",
            execute_plot};
}

}  // namespace nefsim::app
