#include "app/sweep_options.hpp"

#include "app/options.hpp"
#include "app/sweep_report.hpp"
#include "sweep/summary.hpp"

namespace nefsim::app {

std::vector<Option> sweep_options() {
    std::vector<Option> options = with_model_options({
        {"--vary", "KEY=VALUES", "Such as tau=0.05,0.1 or seed=range(100); several give every combination"},
        {"--table", "CSV", "A run for each row, with a KEY for each column"},
        {"--subjects", "N", "Repeats all runs in N brains, each run with noise of its own"},
        {"--trials", "N", "Repeats all runs N times, each with noise of its own"},
        {"--save-build", "", "Also stores each run's encoders, gains, biases and weights"},
        {"--device", "D", "cpu, gpu, all, a number from 'nefsim devices', or part of a name; repeatable"},
        checkpoint_period_option(),
        keep_checkpoint_option(),
        {"--profile", "", "Times each phase and kernel; --profile=split launches each group alone", true},
    });
    std::ranges::find(options, "--load-run", &Option::names)->help += "; or matching, for the one with the same keys";
    return options;
}

std::vector<Option> with_output_options(std::vector<Option> options) {
    options.insert(
        options.end(),
        {
            {"-o,--output", "FILE", "The result; by default the first free one of MODEL.h5, MODEL-2.h5, ..."},
            summary_option(),
            {"--force", "", "Replaces FILE if it exists"},
            {"--resume", "", "Makes only the runs that FILE still lacks, from its checkpoint if it has one"},
            json_option(),
            {"-q,--quiet", "", "No progress or summary"},
        });
    return options;
}

sweep::Job sweep_job(const Arguments& arguments) {
    refuse_if(arguments.all("--table").size() > 1, "--table is given twice\njoin the tables into one");
    refuse_if(arguments.has("--resume") && !arguments.has("--output"), "--resume needs -o, the file to continue");
    refuse_if(arguments.text("--profile") == "members",
              "--profile=members is for a single run\nuse it with 'nefsim run'");
    const bool loads_matching = arguments.has("--load") && arguments.text("--load-run") == "matching";
    sweep::Job job{requested_job(loads_matching ? arguments.without("--load-run") : arguments, "run")};
    job.design.loads_matching = loads_matching;
    std::vector<sweep::Axis>& axes = job.design.axes;
    if (arguments.has("--table")) axes.push_back(sweep::read_table(arguments.text("--table")));
    for (const std::string& values : arguments.all("--vary")) axes.push_back(sweep::parse_vary(values));
    for (const std::string key : {"subject", "trial"}) {
        if (const auto count = arguments.whole("--" + key + "s", 1, sweep::most_runs))
            axes.push_back(sweep::counter(key, *count));
    }
    return job;
}

void check_summary(const Arguments& arguments, const sweep::Job& job) {
    if (!arguments.has("--summary")) return;
    sweep::check_summary_path(
        arguments.text("--summary"),
        {job.output, job.model.path, job.model.load_from, arguments.text("--table"), arguments.text("--target")},
        job.replace_output);
}

}  // namespace nefsim::app
