#include "run/result_layout.hpp"

#include <algorithm>
#include <array>

#include "ir/learned.hpp"
#include "model/description.hpp"
#include "results/names.hpp"
#include "run/schedule.hpp"
#include "types/neurons.hpp"

namespace nefsim::run {
namespace {

using results::ProbeKind;

ProbeKind kind_of(const model::Probe& probe) {
    if (probe.events) return ProbeKind::events;
    if (probe.reduce == Reduction::none) return ProbeKind::samples;
    return probe.every ? ProbeKind::metric_in_parts : ProbeKind::metric;
}

/// What the result keeps beside a probe's values.
results::ProbeMeaning meaning_of(const model::Description& description, const model::Probe& probe) {
    results::ProbeMeaning meaning{kind_of(probe), probe.attr};
    std::ranges::replace(meaning.quantity, '_', ' ');
    const bool on_neurons = probe.target.kind == model::End::Kind::neurons;
    if (on_neurons && probe.attr == "refractory_time") meaning.unit = "s";
    if (on_neurons && probe.attr == "input") meaning.quantity = "input current";
    if (on_neurons && probe.attr == "output") {
        meaning.quantity = "activity";
        meaning.unit = "Hz";
        const types::Object& neuron = *description.ensembles[probe.target.index].neuron_type;
        const double area = types::spike_height(neuron, 1);
        if (probe.events || (area > 0 && !probe.synapse && probe.reduce == Reduction::none)) {
            meaning.spiking_neurons = probe.target.slice.count;
            if (!probe.events) meaning.spike_area = area;
        }
    }
    if (probe.events && !on_neurons)
        meaning = {
            .kind = meaning.kind, .quantity = "activity", .unit = "Hz", .spiking_neurons = probe.target.slice.count};
    if (probe.directions) meaning = {meaning.kind, "similarity"};
    if (!probe.unit.empty()) meaning.unit = probe.unit;
    meaning.labels = probe.labels;
    meaning.start = probe.start;
    meaning.end = probe.end.value_or(meaning.end);
    constexpr std::array reduced{"", "mean ", "summed ", "least ", "greatest ", "RMS ", "last ", "SD of "};
    meaning.quantity = reduced.at(static_cast<std::size_t>(probe.reduce)) + meaning.quantity;
    return meaning;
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

std::string build_path(const builder::SavedArray& saved) {
    if (saved.path.size() == 1) return fingerprint_path(saved.path[0]);
    if (saved.path.size() == 2) return saved.path[0] + "/" + results::link_name(saved.path[1]);
    return results::member_path("build", saved.path.at(0) + "/" + saved.path.at(1)) + "/" + saved.path.at(2);
}

std::string learned_path(const std::string& member, const std::string& part) {
    return results::member_path("learned", member) + (part.empty() ? "" : "/" + part);
}

std::string fingerprint_path(const std::string& member) { return results::member_path("fingerprints", member); }

std::vector<results::LearnedLayout> learned_layouts(const ir::Graph& graph) {
    std::vector<results::LearnedLayout> layouts;
    for (const ir::Operator& op : graph.operators) {
        const ir::Learned learned = ir::learned_by(op);
        if (learned.member.empty()) continue;
        if (learned.listing) {
            for (const char* part : {"row", "column", "delay"})
                layouts.push_back({learned.member, {learned.listing->size()}, part});
        }
        for (const auto& [part, values] : learned.arrays) layouts.push_back({learned.member, (*values)->shape, part});
    }
    return layouts;
}

std::vector<results::ArrayLayout> learned_arrays(const ir::Graph& graph) {
    std::vector<results::ArrayLayout> arrays;
    for (const auto& [member, shape, part] : learned_layouts(graph))
        arrays.push_back({learned_path(member, part), shape});
    return arrays;
}

results::ProbeLayout probe_layout(const ir::Recording& probe, std::uint64_t steps) {
    using enum results::ProbeKind;
    if (probe.event_height > 0) return {probe.name, events};
    const results::ProbeKind reduced = probe.sampling.part_steps == 0 ? metric : metric_in_parts;
    return {probe.name, probe.reduction == Reduction::none ? samples : reduced, probe.shape, row_count(probe, steps)};
}

std::vector<results::ProbeLayout> probe_layouts(const plan::Plan& plan) {
    std::vector<results::ProbeLayout> layouts;
    for (const plan::ProbeBuffer& buffer : plan.probes)
        layouts.push_back(probe_layout(buffer.probe, plan.options.steps));
    return layouts;
}

std::uint64_t sample_bytes(const plan::Plan& plan) {
    double bytes = 0;
    for (const results::ProbeLayout& probe : probe_layouts(plan)) {
        const std::size_t row_bytes =
            element_count(probe.sample_shape) * real_bytes(plan.options.precision) + sizeof(double);
        bytes += static_cast<double>(probe.rows) * static_cast<double>(row_bytes);
    }
    return static_cast<std::uint64_t>(std::min(bytes, 1e19));
}

}  // namespace nefsim::run
