#include <ctime>

#include "app/model_options.hpp"
#include "app/output.hpp"
#include "app/progress_bar.hpp"
#include "app/run_report.hpp"
#include "run/signals.hpp"

namespace nefsim::app {
namespace {

/// The time since the process started, nearly all of which this thread spent on loading libraries.
double start_seconds() {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

run::Report run_with_progress(const Arguments& arguments, const Cache& cache, run::Phases& phases) {
    run::Job job{.model = model_request(arguments),
                 .output = arguments.text("--output"),
                 .replace_output = arguments.has("--force"),
                 .device = arguments.text("--device"),
                 .profiling = arguments.has("--profile"),
                 .command = arguments.command_line(),
                 .resume = arguments.has("--resume"),
                 .checkpoints = requested_checkpoints(arguments)};
    if (job.resume && job.output.empty()) {
        throw Error(Exit::bad_input, "--resume needs -o FILE, the result that it is to continue");
    }
    ProgressBar bar;
    if (!arguments.has("--quiet"))
        job.progress = [&](std::uint64_t done, std::uint64_t total) { bar.update(done, total); };
    return run::run_job(job, cache, phases);
}

int execute(const Arguments& arguments) {
    run::Phases phases;
    phases.add("start", start_seconds());
    const Cache cache = requested_cache(arguments);
    const run::Report report = run_with_progress(arguments, cache, phases);

    if (arguments.has("--json")) {
        print(to_json(report, arguments.has("--profile") ? &phases : nullptr).text());
    } else {
        if (!arguments.has("--quiet")) print_summary(report);
        if (arguments.has("--profile")) print_profile(report, phases);
    }
    if (report.failure) {
        print_error(report.failure->what());
        return static_cast<int>(report.failure->code());
    }
    return report.signal != 0 ? run::signal_exit_base + report.signal : 0;
}

}  // namespace

Command run_command() {
    return {"run", "Simulates a model and writes a result file",
            with_model_options({
                {"-o,--output", "FILE", "The result; by default the first free one of MODEL.h5, MODEL-2.h5, ..."},
                {"--force", "", "Replaces FILE if it exists"},
                {"--resume", "", "Continues FILE from its checkpoint, or starts it if it is missing"},
                checkpoint_period_option(),
                keep_checkpoint_option(),
                {"--save-build", "", "Also stores the encoders, gains, biases and weights"},
                device_option(),
                {"--profile", "", "Times each phase and kernel; --profile=split launches each group alone", true},
                json_option(),
                {"-q,--quiet", "", "No progress bar or summary"},
            }),
            "  nefsim run models/lorenz.json --profile\n"
            "  nefsim run model.json -t 10 --set tau=0.05 -o slow.h5\n"
            "  nefsim run model.json -t 86400 -o day.h5 --resume\n"
            "  nefsim run model.json --load trained.h5 --no-learning --metrics-only",
            execute};
}

}  // namespace nefsim::app
