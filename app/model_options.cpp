#include "app/model_options.hpp"

#include <fmt/format.h>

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
    if (arguments.choice("--profile", {"split"}) == "split") options.mode = plan::Mode::split;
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

Option device_option() { return {"--device", "D", "cpu, gpu, a number from 'nefsim devices', or part of a name"}; }

Option json_option() { return {"--json", "", "Prints one JSON object instead of text"}; }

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
            .warn = [](const Problem& problem) { print_error(to_text(problem, "warning")); }};
}

Option checkpoint_period_option() {
    return {"--checkpoint-every", "S", "Wall seconds between checkpoints; 300 by default"};
}

Option keep_checkpoint_option() {
    return {"--keep-checkpoint", "", "Keeps a checkpoint of each finished run, so that --resume can extend it"};
}

run::CheckpointOptions requested_checkpoints(const Arguments& arguments) {
    run::CheckpointOptions options{.keep = arguments.has("--keep-checkpoint")};
    options.seconds = arguments.number("--checkpoint-every").value_or(options.seconds);
    if (!(options.seconds >= 0)) {
        throw Error(Exit::bad_input,
                    fmt::format("--checkpoint-every is {}, but must be 0 or more seconds", options.seconds));
    }
    return options;
}

Cache requested_cache(const Arguments& arguments) { return arguments.has("--no-cache") ? Cache() : Cache::standard(); }

}  // namespace nefsim::app
