#include "app/options.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "app/output.hpp"

namespace nefsim::app {
namespace {

model::ReadOptions overrides(const Arguments& arguments) {
    if (arguments.has("--duration") && arguments.has("--steps")) {
        throw Error(Exit::bad_input, "--duration and --steps both set the length of the run\ngive only one of them");
    }
    constexpr std::uint64_t most_steps = 1ULL << 53;  // each has a time of its own in float64
    model::ReadOptions options;
    options.dt = arguments.number("--dt");
    options.duration = arguments.number("--duration");
    options.steps = arguments.whole("--steps", 0, most_steps);
    options.seed = arguments.whole("--seed", 0, UINT32_MAX);
    options.noise_seed = arguments.whole("--noise-seed", 0, UINT32_MAX);
    for (const std::string& setting : arguments.all("--set")) {
        const std::size_t equals = setting.find('=');
        if (equals == 0 || equals == std::string::npos) {
            throw Error(Exit::bad_input, fmt::format("--set is '{}', but must be KEY=VALUE, such as tau=0.1", setting));
        }
        options.settings.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
    }
    return options;
}

plan::Options planning(const Arguments& arguments) {
    plan::Options options;
    if (arguments.choice("--precision", {"float32", "float64"}) == "float64") options.precision = Precision::float64;
    if (arguments.choice("--profile", {"split", "members"}) == "split") options.mode = plan::Mode::split;
    if (arguments.has("--no-optimize")) options.mode = plan::Mode::plain;
    options.block_steps = static_cast<std::uint32_t>(arguments.whole("--prealloc", 1, INT32_MAX).value_or(0));
    return options;
}

}  // namespace

std::vector<Option> with_model_options(const std::vector<Option>& own) {
    std::vector<Option> options = {
        {"MODEL", "", "The model, a JSON file"},
        {"-t,--duration", "S", "Seconds to simulate, instead of the model's"},
        {"--steps", "N", "The same in steps"},
        {"--dt", "S", "The length of a step, instead of the model's"},
        {"--seed", "N", "Seeds the neurons and random weights"},
        {"--noise-seed", "N", "Seeds the processes and stochastic spiking"},
        {"--set", "KEY=VALUE", "Sets a parameter, or a field by its dotted path; repeatable"},
        {"--precision", "P", "float32 (the default) or float64"},
        {"--prealloc", "N", "Steps of probe data held on the device; never changes a result"},
        {"--probe", "NAME", "Stores only this probe; repeatable"},
        {"--metrics-only", "", "Stores only the probes with \"reduce\""},
        {"--load", "RESULT", "Starts each learned matrix from that result's final values"},
        {"--load-run", "I", "Which run, if RESULT is a sweep's"},
        {"--no-learning", "", "Keeps each learned matrix as it starts"},
        {"--no-optimize", "", "One plain launch for each group of operators and step"},
        {"--no-cache", "", "Neither reads nor writes the cache"},
    };
    options.insert(options.end(), own.begin(), own.end());
    return options;
}

run::ModelRequest model_request(const Arguments& arguments) {
    if (arguments.has("--load-run") && !arguments.has("--load")) {
        throw Error(Exit::bad_input, "--load-run needs --load, which names the sweep's result");
    }
    return {.path = arguments.text("MODEL"),
            .overrides = overrides(arguments),
            .planning = planning(arguments),
            .only_probes = arguments.all("--probe"),
            .only_metrics = arguments.has("--metrics-only"),
            .load_from = arguments.text("--load"),
            .load_run = arguments.whole("--load-run", 0, UINT32_MAX),
            .no_learning = arguments.has("--no-learning"),
            .save_build = arguments.has("--save-build"),
            .warn = print_warning};
}

run::Job requested_job(const Arguments& arguments, const char* progress_unit) {
    for (const char* input : {"MODEL", "--table", "--target"}) {
        std::error_code missing;
        if (!std::filesystem::equivalent(arguments.text("--output"), arguments.text(input), missing)) continue;
        throw Error(Exit::bad_input,
                    fmt::format("the result would replace '{}', which is {}\nchoose another name with -o",
                                arguments.text(input), input));
    }
    run::Job job{.model = model_request(arguments),
                 .output = arguments.text("--output"),
                 .replace_output = arguments.has("--force"),
                 .resume = arguments.has("--resume"),
                 .checkpoints = {.keep = arguments.has("--keep-checkpoint")},
                 .devices = arguments.all("--device"),
                 .profiling = arguments.has("--profile"),
                 .command = arguments.command_line(),
                 .progress = arguments.has("--quiet") ? nullptr : progress_bar(progress_unit)};
    // A log gets it only once, and a program that reads our JSON never.
    if (!arguments.has("--quiet")) {
        job.tell = [is_read = arguments.has("--json")](const std::string& text, bool is_news) {
            if (isatty(STDERR_FILENO) != 0 || (is_news && !is_read)) print_error(text);
        };
    }
    double& period = job.checkpoints.seconds;
    period = arguments.number("--checkpoint-every").value_or(period);
    if (period < 0) {
        throw Error(Exit::bad_input, fmt::format("--checkpoint-every is {}, but must be 0 or more seconds", period));
    }
    return job;
}

Cache requested_cache(const Arguments& arguments) { return arguments.has("--no-cache") ? Cache() : Cache::standard(); }

std::vector<Option> with_result_options(const std::vector<Option>& own) {
    std::vector<Option> options = {
        {"RESULT", "", "The HDF5 file of a run or a sweep, finished or not"},
        {"--probe", "NAME", "Only this probe; repeatable"},
        {"--run", "I", "Only this run of a sweep"},
    };
    options.insert(options.end(), own.begin(), own.end());
    return options;
}

results::Result open_result(const Arguments& arguments) {
    return results::Result(arguments.text("RESULT"),
                           {arguments.all("--probe"), arguments.whole("--run", 0, UINT32_MAX)});
}

std::string output_path(const Arguments& arguments, const char* extension) {
    if (arguments.has("--output")) return arguments.text("--output");
    return std::filesystem::path(arguments.text("RESULT")).filename().replace_extension(extension);
}

}  // namespace nefsim::app
