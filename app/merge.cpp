#include "sweep/merge.hpp"

#include "app/options.hpp"
#include "app/output.hpp"
#include "app/sweep_report.hpp"
#include "run/signals.hpp"
#include "sweep/summary.hpp"

namespace nefsim::app {
namespace {

int execute_merge(const Arguments& arguments) {
    const std::string output = arguments.text("--output");
    if (output.empty()) throw Error(Exit::bad_input, "merge needs -o FILE, the name of the joined result");
    const std::string summary = arguments.text("--summary");
    std::vector<std::string> in_use = arguments.all("SHARD...");
    in_use.push_back(output);
    if (!summary.empty()) sweep::check_summary_path(summary, in_use, arguments.has("--force"));

    run::defer_stop_signals();
    auto destination = results::Destination::named(output, arguments.has("--force"), /*can_resume=*/false);
    const results::Tally tally =
        sweep::merge(arguments.all("SHARD..."), std::move(destination), arguments.command_line());
    if (!summary.empty()) sweep::write_summary(output, summary);
    if (arguments.has("--json")) {
        print(Json::object(sweep_fields(output, tally)).text());
    } else if (!arguments.has("--quiet")) {
        print(describe_sweep(output, tally));
    }
    return sweep_exit_code(tally);
}

}  // namespace

Command merge_command() {
    return {"merge",
            "Joins the shards of a sweep",
            {
                {"SHARD...", "", "The results of 'nefsim sweep --shard', in any order"},
                {"-o,--output", "FILE", "The joined result"},
                {"--force", "", "Replaces FILE if it exists"},
                summary_option(),
                json_option(),
                {"-q,--quiet", "", "No summary"},
            },
            "  nefsim merge part-*.h5 -o all.h5 --summary all.csv",
            execute_merge};
}

}  // namespace nefsim::app
