#include <fmt/format.h>

#include "app/json.hpp"
#include "app/options.hpp"
#include "app/output.hpp"
#include "lower/lower.hpp"
#include "run/result_layout.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"

namespace nefsim::app {
namespace {

int execute_check(const Arguments& arguments) {
    std::vector<Problem> warnings;
    run::ModelRequest request = model_request(arguments);
    request.warn = [&warnings](const Problem& problem) {
        print_warning(problem);
        warnings.push_back(problem);
    };
    const model::Description description = run::read_requested(request);
    run::Phases phases;
    run::PreparedModel prepared = run::prepare(description, request, requested_cache(arguments), phases);
    // It stands for any device. Others pad and buffer a little differently.
    const target::Target generic_device({.compute_units = 8, .float_width = 8});
    const plan::Plan plan = lower::make_plan(std::move(prepared.built.graph), generic_device, prepared.planning);

    if (arguments.has("--json")) {
        print(Json::object({{"status", "valid"},
                            {"neurons", prepared.built.neurons},
                            {"ensembles", description.ensembles.size()},
                            {"nodes", description.nodes.size()},
                            {"connections", description.connections.size()},
                            {"probes", description.probes.size()},
                            {"steps", description.steps()},
                            {"dt", description.dt},
                            {"device_bytes", plan.device_bytes()},
                            {"sample_bytes", run::sample_bytes(plan)},
                            {"warnings", to_json(warnings)}})
                  .text());
        return 0;
    }
    print(printable(request.path) + " is valid");
    print_table("<>", {{"neurons", describe_count(prepared.built.neurons)},
                       {"ensembles", describe_count(description.ensembles.size())},
                       {"nodes", describe_count(description.nodes.size())},
                       {"connections", describe_count(description.connections.size())},
                       {"probes", describe_count(description.probes.size())},
                       {fmt::format("steps of {} s", description.dt), describe_count(description.steps())},
                       {"device memory, about", describe_bytes(plan.device_bytes())},
                       {"samples on disk, without events", describe_bytes(run::sample_bytes(plan))}});
    return 0;
}

}  // namespace

Command check_command() {
    return {"check", "Reports a model's errors, or its sizes and the memory it needs; uses no device",
            with_model_options({json_option()}),
            "  nefsim check model.json\n"
            "  nefsim check model.json --set n=100000 --json",
            execute_check};
}

}  // namespace nefsim::app
