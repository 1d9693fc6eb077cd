#include "run/prepare.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ir/print.hpp"
#include "results/learned.hpp"
#include "run/other_neurons.hpp"
#include "run/result_layout.hpp"
#include "support/hdf5.hpp"
#include "support/memo.hpp"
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

void warn(const ModelRequest& request, const std::vector<Problem>& warnings) {
    if (request.warn) std::ranges::for_each(warnings, request.warn);
}

std::vector<ArrayPtr> read_matrices(const std::vector<results::LearnedLayout>& wanted, const ModelRequest& request) {
    const auto read = [&] {
        const std::scoped_lock lock(hdf5::library_mutex);
        std::vector<ArrayPtr> matrices;
        for (Array& matrix : results::read_learned(request.load_from, wanted, request.load_run))
            matrices.push_back(share(std::move(matrix)));
        return matrices;
    };
    if (request.memo == nullptr) return read();
    Digest key = Digest().add("learned");
    std::size_t bytes = 0;
    for (const auto& [member, shape] : wanted) {
        key.add(member).add_all(shape);
        bytes += element_count(shape) * sizeof(double);
    }
    return request.memo->get<std::vector<ArrayPtr>>(key, read, [&](const auto&) { return bytes; });
}

void check_neurons(const std::vector<builder::Fingerprint>& fingerprints, const ModelRequest& request) {
    if (fingerprints.empty() || !request.warn) return;
    const auto read = [&] {
        const std::scoped_lock lock(hdf5::library_mutex);
        return read_trained(request);
    };
    const Trained trained = request.memo == nullptr ? read()
                                                    : request.memo->get<Trained>(Digest().add("trained"), read,
                                                                                 [](const Trained&) { return 0; });
    warn(request, compare_neurons(fingerprints, trained, request.load_from));
}

void load_learned(ir::Graph& graph, const ModelRequest& request) {
    const std::vector<ArrayPtr> matrices = read_matrices(learned_layouts(graph), request);
    if (matrices.empty()) warn(request, {{{}, "--load has no effect, because nothing in this model learns"}});
    auto next = matrices.begin();
    for (ir::Operator& op : graph.operators) {
        auto* product = op.as<ir::LearnedProduct>();
        if (product != nullptr && !product->saved_as.empty()) product->weights = *next++;
    }
}

}  // namespace

model::Description read_requested(const ModelRequest& request, const model::Document& document) {
    model::Description description = document.read(request.overrides);
    warn(request, description.warnings);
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
                                                  .only_check = request.only_check,
                                                  .no_learning = request.no_learning,
                                                  .save_build = request.save_build,
                                                  .host_nodes = request.host_nodes});
    ir::Graph& graph = prepared.built.graph;
    warn(request, prepared.built.warnings);
    select_probes(graph, request);
    if (!request.load_from.empty()) {
        load_learned(graph, request);
        check_neurons(prepared.built.fingerprints, request);
    }
    for (const builder::Fingerprint& made : prepared.built.fingerprints)
        prepared.built.saved.push_back({{made.member}, share(made.values)});
    prepared.operators_before_passes = ir::count_kinds(graph);
    phases.end("build");

    if (request.planning.mode != plan::Mode::plain) prepared.passes = passes::optimize(graph);
    prepared.planning = request.planning;
    prepared.planning.steps = description.steps();
    phases.end("optimize");
    return prepared;
}

}  // namespace nefsim::run
