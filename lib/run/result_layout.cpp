#include "run/result_layout.hpp"

#include <algorithm>

#include "model/description.hpp"
#include "results/skeleton.hpp"
#include "run/probe_meaning.hpp"
#include "run/schedule.hpp"

namespace nefsim::run {
namespace {

results::LearnedName member_name(std::string_view group, std::string name) {
    using Kind = results::LearnedName::Kind;
    return {group == "ensembles" ? Kind::ensemble : Kind::connection, std::move(name)};
}

}  // namespace

results::Layout describe_source(const model::Description& description) {
    results::Layout layout;
    layout.steps = description.steps();
    layout.dt = description.dt;
    layout.seed = description.seed;
    layout.noise_seed = description.noise_seed;
    layout.model = description.json;
    layout.parameters = description.parameters;
    layout.inputs = description.inputs;
    for (const model::Probe& probe : description.probes) layout.meanings[probe.name] = meaning_of(description, probe);
    return layout;
}

std::vector<results::BuiltArray> built_arrays(const std::vector<builder::SavedArray>& saved) {
    std::vector<results::BuiltArray> arrays;
    arrays.reserve(saved.size());
    for (const auto& [path, values] : saved)
        arrays.push_back({member_name(path.at(0), path.at(1)), path.at(2), values});
    return arrays;
}

results::LearnedName learned_name(const std::string& path) {
    const std::size_t slash = path.find('/');
    return member_name(path.substr(0, slash), path.substr(slash + 1));
}

std::vector<results::LearnedLayout> learned_layouts(const ir::Graph& graph) {
    std::vector<results::LearnedLayout> layouts;
    for (const ir::Operator& op : graph.operators) {
        const auto* product = op.as<ir::LearnedProduct>();
        if (product != nullptr && !product->saved_as.empty()) {
            layouts.push_back({learned_name(product->saved_as), product->weights->shape});
        }
    }
    return layouts;
}

std::vector<results::ProbeLayout> probe_layouts(const plan::Plan& plan) {
    std::vector<results::ProbeLayout> layouts;
    for (const plan::ProbeBuffer& buffer : plan.probes) {
        const ir::Probe& probe = buffer.probe;
        const bool events = probe.event_height > 0;
        layouts.push_back({probe.name, probe.shape, events ? 0 : row_count(probe, plan.options.steps), events});
    }
    return layouts;
}

std::uint64_t sample_bytes(const plan::Plan& plan) {
    double bytes = 0;
    for (const results::ProbeLayout& probe : probe_layouts(plan)) {
        const std::size_t row_bytes = results::row_bytes(probe, plan.options.precision) + sizeof(double);
        bytes += static_cast<double>(probe.rows) * static_cast<double>(row_bytes);
    }
    return static_cast<std::uint64_t>(std::min(bytes, 1e19));
}

}  // namespace nefsim::run
