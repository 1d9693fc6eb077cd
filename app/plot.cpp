#include <fmt/format.h>

#include "app/options.hpp"
#include "app/output.hpp"
#include "plot/figure.hpp"
#include "support/counts.hpp"
#include "support/output_file.hpp"

namespace nefsim::app {
namespace {

int execute(const Arguments& arguments) {
    const results::Result result = open_result(arguments);
    const std::string path = output_path(arguments, ".svg");
    plot::check_figure_path(path, result, arguments.has("--force"));
    const plot::Figure figure = plot::draw(result, arguments.text("--against"));
    write_file(path, figure.svg);
    if (figure.panels < result.probes().size()) {
        print_warning({{},
                       fmt::format("only the first {} of {} are drawn\nchoose others with --probe", figure.panels,
                                   counted(result.probes().size(), "probe"))});
    }
    if (!arguments.has("--quiet") && !is_stream(path)) print(path + ": " + counted(figure.panels, "panel"));
    return 0;
}

}  // namespace

Command plot_command() {
    return {"plot", "Draws a result, with a panel for each probe",
            with_result_options({
                {"-o,--output", "FILE", "The SVG figure, or - for standard output. By default RESULT.svg"},
                {"--against", "KEY", "The key of a sweep on the x axis of its metrics"},
                {"--force", "", "Replaces FILE even if it is no earlier figure"},
                {"-q,--quiet", "", "Does not say what was written"},
            }),
            "  nefsim plot lorenz.h5 -o lorenz.svg\n"
            "  nefsim plot trials.h5 --probe error --against tau",
            execute};
}

}  // namespace nefsim::app
