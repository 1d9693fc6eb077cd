#include "run/probe_meaning.hpp"

#include <algorithm>
#include <array>

#include "types/neurons.hpp"

namespace nefsim::run {
namespace {

using results::ProbeKind;

ProbeKind kind_of(const model::Probe& probe) {
    if (probe.events) return ProbeKind::events;
    if (probe.reduce == Reduction::none) return ProbeKind::samples;
    return probe.every ? ProbeKind::metric_in_parts : ProbeKind::metric;
}

std::string reduced(Reduction reduce, const std::string& quantity) {
    constexpr std::array words{"", "mean ", "summed ", "least ", "greatest ", "RMS ", "last "};
    return words.at(static_cast<std::size_t>(reduce)) + quantity;
}

}  // namespace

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
    meaning.start = probe.start;
    meaning.end = probe.end.value_or(meaning.end);
    meaning.quantity = reduced(probe.reduce, meaning.quantity);
    return meaning;
}

}  // namespace nefsim::run
