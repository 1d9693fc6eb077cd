#include <fmt/format.h>

#include "app/options.hpp"
#include "app/output.hpp"
#include "app/selection_options.hpp"
#include "app/stats_report.hpp"
#include "support/counts.hpp"
#include "support/output_file.hpp"

namespace nefsim::app {
namespace {

void check_table_path(const std::string& path, const Arguments& arguments) {
    refuse_extensions(path, {".xlsx", ".xls", ".ods", ".tsv", ".json", ".parquet", ".svg", ".png", ".pdf"}, "CSV",
                      "name it .csv");
    check_output_path(path,
                      {"the table", "a table of statistics", results::Result(arguments.text("RESULT")).files(),
                       arguments.has("--force")},
                      first_line(path, 1 << 20).find(stats::count_headings) != std::string::npos);
}

int execute_stats(const Arguments& arguments) {
    const std::string path = arguments.text("--output");
    if (!path.empty()) check_table_path(path, arguments);
    const stats::Table table =
        stats::read_table(arguments.text("RESULT"),
                          {requested_selection(arguments), arguments.numbers("--quantiles"), arguments.all("--probe")});
    if (!path.empty()) write_file(path, table.to_csv());
    if (arguments.has("--json")) {
        print(Json::object({{"rows", to_json(table)}}).text());
    } else if (path.empty()) {
        print_statistics(table);
    } else if (!arguments.has("--quiet") && !is_stream(path)) {
        print(path + ": " + counted(table.rows, "row"));
    }
    return 0;
}

}  // namespace

Command stats_command() {
    return {"stats", "Gives the mean, deviation and interval of each metric in each condition of a sweep",
            with_selection_options({
                {"RESULT", "", "The HDF5 file of a sweep, finished or not"},
                {"--probe", "NAME", "Only this metric; repeatable"},
                {"--quantiles", "LIST", "Adds these quantiles over the runs, such as 0.1,0.5,0.9"},
                {"-o,--output", "FILE", "Writes the table as CSV; - is standard output"},
                {"--force", "", "Replaces FILE even if it is no earlier table of statistics"},
                json_option(),
                {"-q,--quiet", "", "Does not say what was written"},
            }),
            "  nefsim stats trials.h5 --where stopped --quantiles 0.1,0.5,0.9\n"
            "  nefsim stats trials.h5 --by drift --per run -o table.csv",
            execute_stats};
}

}  // namespace nefsim::app
