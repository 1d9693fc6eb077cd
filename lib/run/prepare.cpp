#include "run/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/print.hpp"
#include "model/mistakes.hpp"
#include "results/learned.hpp"
#include "run/load.hpp"
#include "run/tuning_order.hpp"
#include "support/progress.hpp"
#include "support/suggest.hpp"

namespace nefsim::run {
namespace {

void require_known_probes(const model::Description& description, const std::vector<std::string>& wanted) {
    if (wanted.empty()) return;
    std::vector<std::string> known;
    for (const model::Probe& probe : description.probes) known.push_back(probe.name);
    for (const std::string& name : wanted) {
        if (std::ranges::find(known, name) != known.end()) continue;
        throw Error(Exit::bad_input, fmt::format("--probe names '{}', but the model has no such probe{}", name,
                                                 did_you_mean(name, known)));
    }
}

void select_probes(ir::Graph& graph, const ModelRequest& request) {
    const std::vector<std::string>& named = request.only_probes;
    for (ir::Operator& op : graph.operators) {
        if (auto* probe = op.as<ir::Probe>()) {
            probe->stored = (named.empty() || std::ranges::find(named, probe->recording.name) != named.end()) &&
                            (!request.only_metrics || probe->recording.reduction != Reduction::none);
        }
    }
}

}  // namespace

model::Description read_requested(const ModelRequest& request, const model::Document& document) {
    const Progress::Stage stage("reading the model");
    model::Description description = document.read(request.overrides);
    request.warn_of(description.warnings);
    if (request.warn) request.warn_of(model::likely_mistakes(description));
    require_known_probes(description, request.only_probes);
    return description;
}

model::Description read_requested(const ModelRequest& request) {
    model::Description description = read_requested(request, model::Document(request.path));
    if (!request.load_from.empty())
        results::read_learned(request.load_from, {}, request.load_run);  // a wrong file fails before the build
    return description;
}

PreparedModel prepare(const model::Description& description, const ModelRequest& request, const Cache& cache,
                      Phases& phases) {
    PreparedModel prepared;
    prepared.built = builder::build(description, {.cache = &cache,
                                                  .memo = request.memo,
                                                  .accelerator = request.accelerator,
                                                  .only_check = request.only_check,
                                                  .no_learning = request.no_learning,
                                                  .save_build = request.save_build,
                                                  .host_nodes = request.host_nodes,
                                                  .changeable = request.changeable});
    ir::Graph& graph = prepared.built.graph;
    request.warn_of(prepared.built.warnings);
    select_probes(graph, request);
    if (!request.load_from.empty()) load_learned(prepared.built, request);
    for (const builder::Fingerprint& made : prepared.built.fingerprints)
        prepared.built.saved.push_back({{made.member}, share(made.values)});
    save_tuning_orders(description, request.memo, prepared.built);
    prepared.operators_before_passes = ir::count_kinds(graph);
    phases.end("build");

    const Progress::Stage stage("optimising");
    if (request.planning.mode != plan::Mode::plain) prepared.passes = passes::optimize(graph);
    prepared.planning = request.planning;
    prepared.planning.steps = description.steps();
    phases.end("optimize");
    return prepared;
}

}  // namespace nefsim::run
