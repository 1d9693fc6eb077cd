#include <fmt/format.h>

#include <cerrno>

#include "app/options.hpp"
#include "app/output.hpp"
#include "codegen/program.hpp"
#include "device/program.hpp"
#include "ir/print.hpp"
#include "lower/lower.hpp"
#include "run/device_opener.hpp"
#include "support/counts.hpp"
#include "support/files.hpp"
#include "support/output_file.hpp"

namespace nefsim::app {
namespace {

void print_passes(const run::PreparedModel& prepared, std::size_t limit) {
    print("As built: " + prepared.operators_before_passes);
    if (prepared.passes.empty()) return;
    std::vector<Row> rows;
    for (const passes::PassReport& pass : prepared.passes) {
        rows.push_back({pass.name, describe_seconds(pass.seconds), pass.summary});
        for (std::size_t i = 0; i < std::min(limit, pass.dropped.size()); ++i) {
            rows.push_back({"", "", "dropped " + pass.dropped[i]});
        }
        if (pass.dropped.size() > limit)
            rows.push_back({"", "", fmt::format("and {} more", pass.dropped.size() - limit)});
    }
    print("\nPasses");
    print_table("<><", rows);
}

void print_operators(const ir::Graph& graph, std::size_t limit) {
    print("\nTo run: " + ir::count_kinds(graph));
    std::string lines = ir::to_text(graph, limit);
    print(lines.erase(lines.find_last_not_of('\n') + 1));
}

void print_region(const plan::Plan& plan, const codegen::Code& code, std::size_t number) {
    const plan::Region& region = plan.regions[number];
    print(fmt::format("\nRegion {}: {}; launched once a {}", number + 1, printable(region.description),
                      region.each_step ? "step" : "block"));
    std::vector<Row> rows = {{"launch", "kernel", "groups", "size", "FLOP/step", "bytes/step", "members"}};
    for (const plan::Launch& launch : region.launches) {
        rows.push_back({printable(launch.name), code.function(launch.kernel),
                        describe_count(launch.groups_for(region.each_step ? 1 : plan.block_steps)),
                        describe_count(launch.group_size), fmt::format("{:.3g}", launch.flops),
                        fmt::format("{:.3g}", launch.bytes), run::summarize_members(launch.members, plan.members)});
    }
    print_table("<<>>>><", rows);
}

void print_launches(const plan::Plan& plan, const device::Device& device) {
    print(fmt::format("\nOn {}, in blocks of up to {}", printable(device.name), counted(plan.block_steps, "step")));
    print_table("<>", {{"fixed weights", describe_bytes(plan.fixed_weights.bytes())},
                       {"learned weights", describe_bytes(plan.learned_weights.bytes())},
                       {"constants", describe_bytes(plan.constants.bytes)},
                       {"tables", describe_bytes(plan.tables.bytes)},
                       {"state", describe_bytes(plan.state.bytes)},
                       {"signals", describe_bytes(plan.signals.bytes)},
                       {"probes, twice", describe_bytes(plan.probe_bytes)},
                       {"all device memory", describe_bytes(plan.device_bytes())}});
    const codegen::Code code(plan, plan.fixed_weights.sizes.size());
    for (std::size_t i = 0; i < plan.regions.size(); ++i) print_region(plan, code, i);
}

void write_kernels(const plan::Plan& plan, const std::string& folder) {
    if (!make_folders(folder)) {
        throw Error(Exit::cannot_write,
                    fmt::format("cannot create the folder '{}': {}", folder, describe_errno(errno)));
    }
    const std::string path = folder + "/program.cl";
    write_file(path, fmt::format("{}\n// Build options: {}\n",
                                 codegen::Code(plan, plan.fixed_weights.sizes.size()).source(), device::build_options));
    print("\nWrote " + printable(path));
}

int execute_plan(const Arguments& arguments) {
    const std::size_t limit = arguments.has("--all") ? SIZE_MAX : 100;
    const run::ModelRequest request = model_request(arguments);
    const run::DeviceOpener opener(arguments.text("--device"), request.warn);
    run::Phases phases;
    run::PreparedModel prepared =
        run::prepare(run::read_requested(request), request, requested_cache(arguments), phases);
    print_passes(prepared, limit);
    print_operators(prepared.built.graph, limit);

    const device::Device& device = opener.devices()[0];
    const plan::Plan plan = lower::make_plan(std::move(prepared.built.graph), device.target, prepared.planning);
    print_launches(plan, device);
    if (arguments.has("--kernels")) write_kernels(plan, arguments.text("--kernels"));
    return 0;
}

}  // namespace

Command plan_command() {
    return {"plan", "Shows a model's operators, what each pass did, and the launches",
            with_model_options({device_option(),
                                {"--kernels", "DIR", "Writes the generated OpenCL to DIR/program.cl"},
                                {"--all", "", "Lists every operator, and not only the first 100"}}),
            "  nefsim plan models/lorenz.json\n"
            "  nefsim plan model.json --device gpu --kernels generated",
            execute_plan};
}

}  // namespace nefsim::app
