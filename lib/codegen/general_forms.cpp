// A form that none of these can run is always compiled before the first step.
#include "codegen/general_forms.hpp"

#include <algorithm>

#include "codegen/instructions.hpp"

namespace nefsim::codegen {
namespace {

using Switch = GeneralForm::Switch;
using Switches = std::vector<Switch>;
using Forms = std::vector<GeneralForm>;
using enum GeneralForm::Equations;
using instructions::MOST_OF_A_KIND;

Switch equal(const char* name, std::uint64_t value) { return {name, Switch::Use::equal, value}; }
Switch ignored(const char* name, std::uint64_t value) { return {name, Switch::Use::ignored, value}; }
Switch up_to(const char* name, std::uint64_t most) { return {name, Switch::Use::up_to, most}; }
Switch flag(const char* name) { return up_to(name, 1); }

std::string file(const std::string& name) { return "kernels/operators/" + name + ".cl"; }

Switches joined(Switches some, const Switches& more) {
    some.insert(some.end(), more.begin(), more.end());
    return some;
}

void add_cells(Forms& forms, bool has_fixed_point) {
    const Switches all{ignored("STEPS", 1), ignored("PACKS", 1),
                       has_fixed_point ? flag("FIXED_POINT") : equal("FIXED_POINT", 0)};
    const auto add = [&](const std::string& filter, const Switches& own) {
        forms.push_back({{"kernels/filters/" + filter + ".cl", file("cells")}, joined(all, own)});
    };
    add("none", {});
    add("first_order", {equal("ORDER", 1)});
    add("state_space", {up_to("ORDER", 32)});
    add("history", {flag("HAS_TAPS")});
}

void add_neurons(Forms& forms) {
    const Switches all{ignored("PACKS", 1),
                       ignored("STREAMS", 1),
                       ignored("GATHERS_ALONE", 0),
                       ignored("ENTRIES", 0),
                       ignored("SHARED_PARAMETERS", 0),
                       up_to("STATES", MOST_OF_A_KIND),
                       up_to("OWN_PARAMETERS", MOST_OF_A_KIND),
                       flag("CHECKS_STATE")};
    const auto add = [&](const char* name, const Switches& own) {
        forms.push_back({{file("neuron_packs"), file(name)}, joined(all, own), of_neurons});
    };
    add("neurons", {equal("BUNDLED", 0), up_to("DIMENSIONS", 64), up_to("OUTPUTS", 64), flag("HAS_GAINED"),
                    flag("HAS_CURRENT"), flag("TAPS_ACTIVITY"), flag("TAPS_INSIDES"), up_to("FURTHER_INPUTS", 8)});
    add("neuron_bundles",
        {equal("BUNDLED", 1), up_to("DIMENSIONS", 8), up_to("OUTPUTS", 8), equal("HAS_GAINED", 0),
         equal("HAS_CURRENT", 0), equal("TAPS_ACTIVITY", 0), equal("TAPS_INSIDES", 0), equal("FURTHER_INPUTS", 0)});
}

void add_matrices(Forms& forms, const target::Machine& machine) {
    const Switches rows{up_to("ROWS", 4), ignored("PACKS", 1)};
    forms.push_back({{file("matrix_rows")}, joined(rows, {equal("LEARNS", 0), equal("COPIES", 0)})});
    forms.push_back({{file("matrix_spikes")}, {up_to("PACKS", 8)}});
    if (machine.has_ptx) forms.push_back({{file("matrix_quads")}});
    for (std::uint32_t packs = 1; packs <= std::max(machine.tuning.stage_packs, machine.tuning.loop_packs);
         packs *= 2) {
        forms.push_back({{file("matrix_columns")},
                         {equal("PACKS", packs), ignored("AT_ONCE", 1), ignored("ACROSS_RUNS", 0),
                          equal("QUADS", machine.tuning.lanes > 1 ? 1 : 0), ignored("IS_ALIGNED", 0)}});
    }

    const Switches rules{up_to("OPERANDS", MOST_OF_A_KIND), up_to("ROW_OPERANDS", 1 << MOST_OF_A_KIND),
                         up_to("COLUMN_OPERANDS", 1 << MOST_OF_A_KIND)};
    const auto add_learned = [&](const char* name, const Switches& own) {
        forms.push_back({{file("rule_operands"), file(name)}, joined(rules, own), of_rules});
    };
    add_learned("matrix_rows", joined(rows, {equal("LEARNS", 1), flag("COPIES")}));
    add_learned("learned_columns", {});
    add_learned("weight_change", {});

    forms.push_back({{file("sparse_rows")}});
    if (machine.tuning.lanes == 1) {
        forms.push_back({{file("spike_list")}});
        forms.push_back({{file("spikes_owned")}, {ignored("SHORT_COLUMNS", 0)}});
    } else if (machine.has_atomics64) {
        forms.push_back({{file("spikes_atomic")}, {equal("PACKS", 4)}});
    }
}

void add_convolutions(Forms& forms) {
    const auto add = [&](std::uint64_t places, std::uint64_t channels, std::uint64_t spikes, const Switch& at_once) {
        forms.push_back({{file("convolution")},
                         {equal("ACROSS_PLACES", places), equal("ACROSS_CHANNELS", channels), equal("SPIKES", spikes),
                          flag("DEPTHWISE"), flag("CHANNELS_LAST"), up_to("PACKS", 8), at_once}});
    };
    add(1, 0, 0, up_to("PLACES_AT_ONCE", 32));
    add(0, 1, 0, equal("PLACES_AT_ONCE", 1));
    add(0, 0, 1, equal("PLACES_AT_ONCE", 1));
    add(0, 0, 0, up_to("PLACES_AT_ONCE", 8));
    forms.push_back({{file("circular_convolution")}, {up_to("PACKS", 8)}});
    for (const unsigned radix : {2, 4, 8})
        forms.push_back({{file("fourier_pass")}, {equal("RADIX", radix), flag("HAS_FACTOR")}});
}

void add_sources_and_probes(Forms& forms) {
    for (const char* name : {"host_call", "parameter", "periodic_table", "piecewise"})
        forms.push_back({{file(name), file("elements")}});
    const std::vector laws{file("noise_draws"), file("noise_laws")};
    forms.push_back({{file("noise")}, {equal("IN_PACKS", 1), up_to("LAW", 7)}, none, laws});
    forms.push_back({{file("noise"), file("elements")}, {equal("IN_PACKS", 0), up_to("LAW", 7)}, none, laws});
    forms.push_back(
        {{file("expression")}, {ignored("INPUTS", 0), ignored("RESULTS", 0), ignored("IN_PACKS", 0)}, expression});

    for (const char* name : {"probe", "events", "stop"}) forms.push_back({{file(name)}});
    forms.push_back(
        {{file("metric")},
         {flag("MEAN"), flag("SUM"), flag("MIN"), flag("MAX"), flag("RMS"), flag("STD"), ignored("STEPS", 1)}});
}

}  // namespace

std::optional<std::vector<std::uint32_t>> GeneralForm::switches_for(const plan::Form& form) const {
    if (form.templates != templates || form.switches.size() != switches.size()) return {};
    std::vector<std::uint32_t> values;
    for (const Switch& own : switches) {
        const auto given =
            std::ranges::find_if(form.switches, [&](const auto& other) { return own.name == other.first; });
        if (given == form.switches.end() || (own.use == Switch::Use::equal && given->second != own.value)) return {};
        if (own.use != Switch::Use::up_to) continue;
        if (given->second > own.value) return {};
        values.push_back(static_cast<std::uint32_t>(given->second));
    }
    return values;
}

std::vector<GeneralForm> general_forms(const target::Machine& machine) {
    Forms forms;
    add_cells(forms, machine.tuning.lanes > 1 && machine.has_atomics64);
    add_neurons(forms);
    add_matrices(forms, machine);
    add_convolutions(forms);
    add_sources_and_probes(forms);
    return forms;
}

}  // namespace nefsim::codegen
