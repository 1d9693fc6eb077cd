#include "run/load.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "builder/fingerprints.hpp"
#include "ir/learned.hpp"
#include "results/learned.hpp"
#include "results/read/result.hpp"
#include "run/result_layout.hpp"
#include "support/hdf5.hpp"
#include "support/memo.hpp"

namespace nefsim::run {
namespace {

/// The fingerprints of the run that is loaded from.
struct Trained {
    std::map<std::string, Array> fingerprints;  // by `results::member_path`
    std::string doubt;                          // why they may not be that run's
};

/// The files that the stored model names are looked for beside `model_path`.
Trained rebuild(const results::Result& result, const std::string& model_path) {
    ModelRequest request;
    if (const results::SweepLayout* sweep = result.sweep()) {
        for (const results::KeyColumn& key : sweep->keys)
            request.overrides.settings.emplace_back(key.name, key.text(result.slots().at(0)));
    }
    Trained trained;
    try {
        const model::Description then = read_requested(request, model::Document(model_path, result.source().model));
        for (const builder::Fingerprint& made : builder::build(then, {.only_check = true}).fingerprints)
            trained.fingerprints[fingerprint_path(made.member)] = made.values;
        for (std::size_t i = 1; i < then.inputs.size(); ++i) {
            if (std::ranges::count(result.source().inputs, then.inputs[i].hash, &InputFile::hash) == 0)
                trained.doubt = fmt::format("'{}' has changed since", then.inputs[i].name);
        }
    } catch (const Error& error) {
        const std::string& message = error.problems().at(0).message;
        trained.doubt = "its model cannot be built again: " + message.substr(0, message.find('\n'));
    }
    return trained;
}

/// A result of release 0.1.0 has none, so its model is then built again.
Trained read_trained(const ModelRequest& request) {
    Trained trained{results::read_fingerprints(request.load_from, request.load_run)};
    if (!trained.fingerprints.empty()) return trained;
    const results::Result result(request.load_from, {.run = request.load_run});
    trained = rebuild(result, request.path);
    if (trained.doubt.empty() || result.source().inputs.empty()) return trained;
    const Trained in_place = rebuild(result, result.source().inputs[0].name);
    return in_place.doubt.empty() ? in_place : trained;
}

/// A warning, or none.
std::vector<Problem> compare_neurons(const std::vector<builder::Fingerprint>& present, const Trained& trained,
                                     const std::string& path) {
    constexpr std::size_t most_listed = 8;
    std::vector<std::string> lines;
    for (const builder::Fingerprint& now : present) {
        const auto then = trained.fingerprints.find(fingerprint_path(now.member));
        if (then == trained.fingerprints.end()) continue;
        for (const std::string& difference : builder::differences(now, then->second))
            lines.push_back(fmt::format("for the {}, {}", results::describe_learned(now.member), difference));
    }
    if (lines.size() > most_listed) {
        lines[most_listed] = fmt::format("and {} more", lines.size() - most_listed);
        lines.resize(most_listed + 1);
    }
    if (!lines.empty()) {
        return {{{},
                 fmt::format("what '{}' holds was learned by other neurons, and may be useless to these\n{}\n"
                             "give them the seed and the settings that they had in training",
                             path, fmt::join(lines, "\n"))}};
    }
    if (trained.doubt.empty()) return {};
    return {
        {{}, fmt::format("cannot tell whether what '{}' holds was learned by these neurons\n{}", path, trained.doubt)}};
}

/// `stored` are the rows, columns and delays in the file.
void compare_synapses(const ir::Learned& learned, std::span<const ArrayPtr> stored, const ModelRequest& request) {
    const auto own = learned.listing->arrays();
    const std::string subject =
        fmt::format("the {} in '{}'", results::describe_learned(learned.member), request.load_from);
    if (own[0].second != *stored[0] || own[1].second != *stored[1]) {
        throw Error(Exit::bad_input, subject +
                                         " belong to other pairs of neurons than this model's\n"
                                         "give the connection the seed and the transform it was trained with");
    }
    if (own[2].second != *stored[2])
        request.warn_of({{{}, subject + " were learned with other delays than this model's"}});
}

/// The runs of a sweep share what `read` takes from the file.
template <class Value>
Value read_once(const ModelRequest& request, const Digest& key, std::size_t bytes, const std::function<Value()>& read) {
    const auto locked = [&] {
        const std::scoped_lock lock(hdf5::library_mutex);
        return read();
    };
    return request.memo == nullptr ? locked()
                                   : request.memo->get<Value>(key, locked, [&](const Value&) { return bytes; });
}

std::vector<ArrayPtr> read_matrices(const std::vector<results::LearnedLayout>& wanted, const ModelRequest& request) {
    Digest key = Digest().add("learned").add(request.load_run.value_or(0));
    std::size_t bytes = 0;
    for (const auto& [member, shape, part] : wanted) {
        key.add(member).add(part).add_all(shape);
        bytes += element_count(shape) * sizeof(double);
    }
    return read_once<std::vector<ArrayPtr>>(request, key, bytes, [&] {
        std::vector<ArrayPtr> matrices;
        for (Array& matrix : results::read_learned(request.load_from, wanted, request.load_run))
            matrices.push_back(share(std::move(matrix)));
        return matrices;
    });
}

}  // namespace

void load_learned(builder::Built& built, const ModelRequest& request) {
    const std::vector<ArrayPtr> matrices = read_matrices(learned_layouts(built.graph), request);
    if (matrices.empty()) request.warn_of({{{}, "--load has no effect, because nothing in this model learns"}});
    auto next = matrices.begin();
    for (ir::Operator& op : built.graph.operators) {
        const ir::Learned learned = ir::learned_by(op);
        if (learned.member.empty()) continue;
        if (const auto* synapses = op.as<ir::EventSynapses>();
            synapses && !learned.listing && !synapses->state.empty()) {
            request.warn_of({{{},
                              fmt::format("the synapses of the {} start with their first state\n"
                                          "a result keeps that only for a Sparse transform",
                                          results::describe_learned(learned.member))}});
        }
        if (learned.listing) {
            compare_synapses(learned, {next, 3}, request);
            next += 3;
        }
        for (const auto& [part, weights] : learned.arrays) const_cast<ir::Weights&>(*weights) = *next++;
    }
    if (built.fingerprints.empty() || !request.warn) return;
    const Digest key = Digest().add("trained").add(request.load_run.value_or(0));
    const auto trained = read_once<Trained>(request, key, 0, [&] { return read_trained(request); });
    request.warn_of(compare_neurons(built.fingerprints, trained, request.load_from));
}

}  // namespace nefsim::run
