#include "app/options.hpp"
#include "app/output.hpp"
#include "results/read/table.hpp"
#include "run/signals.hpp"
#include "support/counts.hpp"

namespace nefsim::app {
namespace {

int execute_export(const Arguments& arguments) {
    const results::Result result = open_result(arguments);
    using enum results::Replace;
    const results::Replace replace = arguments.has("--force")    ? anything
                                     : arguments.has("--output") ? same_columns
                                                                 : nothing;
    for (const results::Table& table : plan_tables(result, output_path(arguments, ".csv"), replace)) {
        OutputFile file(table.path);
        const run::SignalCleanup on_signal([&] { file.discard(); });
        const std::uint64_t rows = write_table(result, table, file);
        file.finish();
        if (!arguments.has("--quiet") && !is_stream(table.path)) {
            print(table.path + ": " + counted(rows, "row") + " of " + counted(table.probes.size(), "probe"));
        }
    }
    return 0;
}

}  // namespace

Command export_command() {
    return {"export", "Writes the probes of a result as CSV",
            with_result_options({
                {"-o,--output", "FILE", "The CSV table, or - for standard output. By default RESULT.csv"},
                {"--force", "", "Replaces FILE even if it is no table with the same columns"},
                {"-q,--quiet", "", "Does not say what was written"},
            }),
            "  nefsim export lorenz.h5 -o lorenz.csv\n"
            "  nefsim export trials.h5 --probe value --run 7 -o - | head",
            execute_export};
}

}  // namespace nefsim::app
