#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "builder/matrices.hpp"
#include "builder/members.hpp"
#include "builder/sparse_numbers.hpp"
#include "builder/terms.hpp"
#include "model/spikes.hpp"

namespace nefsim::builder {
namespace {

using ir::Input;
using model::End;

/// What a probe looks at.
struct Observed {
    Input value;
    Shape shape;
    /// For a value that is only written at the end of a step: the one before, which is what the probe's filter sees.
    std::optional<Input> for_filter;
};

Observed as_vector(Input value) {
    const std::size_t size = value.size;
    return {std::move(value), {size}};
}

std::uint64_t to_steps(double seconds, double dt) {
    return static_cast<std::uint64_t>(std::clamp(std::nearbyint(seconds / dt), 0.0, 0x1p63));
}

ir::Sampling sampling_of(const model::Probe& probe, double dt) {
    return {.period = probe.sample_every ? *probe.sample_every / dt : 1,
            .start = to_steps(probe.start, dt),
            .end = probe.end ? to_steps(*probe.end, dt) : UINT64_MAX,
            .part_steps = probe.every ? std::max<std::uint64_t>(1, to_steps(*probe.every, dt)) : 0};
}

class Observer {
public:
    Observer(Assembly& assembly, const model::Probe& probe, std::size_t index)
        : assembly_(assembly),
          probe_(probe),
          target_(probe.target),
          decoders_(assembly.numbers.probe_decoders[index]),
          member_(assembly.probe_member(index)) {}

    /// With the probe's filter applied.
    Observed observe() {
        Observed observed = unfiltered();
        if (probe_.directions) {
            observed.value = assembly_.product(probe_.directions, std::move(observed.value), member_);
            observed.shape = {probe_.directions->rows()};
            if (observed.for_filter) observed.for_filter = delayed(observed.value);
        }
        if (probe_.synapse) {
            Input input = std::move(observed.for_filter).value_or(observed.value);
            observed.value = delayed(assembly_.filtered(probe_.synapse, std::move(input), member_));
        }
        return observed;
    }

private:
    Observed unfiltered() {
        switch (target_.kind) {
            case End::Kind::node: return of_node();
            case End::Kind::ensemble: return of_ensemble();
            case End::Kind::neurons: return sliced(neuron_attribute(assembly_, target_.index, probe_.attr));
            case End::Kind::connection: return of_connection();
            case End::Kind::rule: return of_rule();
            case End::Kind::neuron_state:
            case End::Kind::neuron_input: break;
        }
        throw std::logic_error("an input of neurons cannot be probed");
    }

    Observed sliced(ir::SignalId signal) const {
        const bool whole = target_.slice.form == model::Slice::Form::whole;
        return as_vector(whole ? assembly_.graph.whole(signal) : read_slice(signal, target_.slice));
    }
    Observed fixed(const ArrayPtr& array) { return {assembly_.constant(array, member_), array->shape}; }
    Observed learned(ir::OperatorId product) {
        return {present_weights(assembly_, product), weights_shape(assembly_, product)};
    }

    Observed of_node() {
        const auto& states = assembly_.description.nodes[target_.index].state;
        const NodeWiring& wiring = assembly_.nodes[target_.index];
        for (std::size_t i = 0; i < states.size() && probe_.attr != "output"; ++i) {
            if (states[i].first == probe_.attr) return sliced(wiring.states[i]);
        }
        return sliced(wiring.output);
    }

    Observed of_ensemble() {
        if (probe_.attr == "input") return sliced(ensemble_input(assembly_, target_.index));
        if (probe_.attr == "scaled_encoders") {
            const ir::OperatorId product = assembly_.ensembles[target_.index].learned_encoders;
            if (product != ir::no_operator) return learned(product);
            return fixed(as_matrix(assembly_.numbers.ensembles[target_.index].encoders,
                                   assembly_.description.ensembles[target_.index].dimensions));
        }
        if (!decoders_) return as_vector(read_end(assembly_, target_));
        return as_vector(assembly_.product(decoders_, read_whole(assembly_, target_), member_));
    }

    Observed of_connection() {
        const model::Connection& connection = assembly_.description.connections[target_.index];
        const ConnectionWiring& wiring = assembly_.connections[target_.index];
        if (probe_.attr == "input") return as_vector(read_whole(assembly_, connection.pre));
        if (probe_.attr == "weights") return of_weights(connection, wiring.learned_weights, false);
        if (probe_.attr == "entries") {
            Observed entries = as_vector(of_weights(connection, wiring.learned_weights, true).value);
            if (entries.value.size > 0) return entries;
            throw assembly_.blame(
                Error(Exit::bad_input, assembly_.description.describe(connection) + " has no entries"), member_);
        }
        const ir::SignalId output = assembly_.graph.add_sum(wiring.output, member_);
        Observed observed = sliced(output);
        if (connection.synapse) observed.for_filter = delayed(observed.value);
        return observed;
    }

    Observed of_weights(const model::Connection& connection, ir::OperatorId learner, bool as_entries) {
        if (learner == ir::no_operator) {
            const auto& description = assembly_.description;
            return fixed(as_entries && is_sparse(connection)
                             ? listed_synapses(description, assembly_.numbers, target_.index).weights
                             : connection_weights(description, assembly_.numbers, target_.index));
        }
        if (!listing_of(assembly_.graph.operators[learner])) return learned(learner);
        const Input entries = present_entries(
            assembly_, learner, probe_.synapse ? ir::Sampling() : sampling_of(probe_, assembly_.graph.dt));
        return {as_entries ? entries : as_dense(assembly_, target_.index, entries),
                {connection.size_out, connection.size_mid}};
    }

    Observed of_rule() {
        const RuleWiring& wiring = assembly_.connections[target_.index].rules.at(target_.port);
        if (probe_.attr == "error" && wiring.named_input != ir::no_signal) return sliced(wiring.named_input);
        if (const auto trace = wiring.traces.find(probe_.attr); trace != wiring.traces.end()) {
            return sliced(assembly_.graph.add_sum(trace->second, member_));
        }
        if (probe_.attr == "scaled_encoders") return learned(wiring.product);
        if (probe_.attr == "inv_gamma") return of_gamma(wiring);
        if (probe_.attr != "delta") throw std::logic_error("the rule has no attribute " + probe_.attr);
        const Shape shape = weights_shape(assembly_, wiring.product);
        if (assembly_.options.no_learning) return fixed(share(Array::filled(shape)));
        const Input change = weight_change(assembly_, wiring.product, wiring.present, member_);
        return {change, shape, delayed(change)};
    }

    /// The product holds Gamma of the step before, and adds this step's change only in the next.
    Observed of_gamma(const RuleWiring& wiring) {
        Observed observed = learned(wiring.gamma_product);
        observed.for_filter = observed.value;
        add_to_slice(observed.value, model::Slice::whole(observed.value.size),
                     weight_change(assembly_, wiring.gamma_product, wiring.gamma_present, member_));
        return observed;
    }

    Assembly& assembly_;
    const model::Probe& probe_;
    const End& target_;
    const ArrayPtr& decoders_;
    ir::MemberId member_;
};

/// Neurons with an `output` may have no known height, so their spikes are taken to have unit area.
double event_height(const model::Description& description, const model::Probe& probe) {
    if (!probe.events) return 0;
    const double height = model::spike_height(probe.target, description);
    return height > 0 ? height : 1 / description.dt;
}

}  // namespace

void mark_probed(Assembly& assembly) {
    for (const model::Probe* probe : all_probes(assembly.description)) {
        if (probe->target.kind != End::Kind::connection) continue;
        ConnectionWiring& wiring = assembly.connections[probe->target.index];
        wiring.output_probed = wiring.output_probed || probe->attr == "output";
        wiring.weights_probed = wiring.weights_probed || probe->attr == "weights";
    }
}

void add_probes(Assembly& assembly) {
    const model::Description& description = assembly.description;
    for (std::size_t i = 0; i < description.probes.size(); ++i) {
        const model::Probe& probe = description.probes[i];
        Observed observed = Observer(assembly, probe, i).observe();
        assembly.graph.add(ir::Probe{{probe.name, std::move(observed.shape), sampling_of(probe, description.dt),
                                      probe.reduce, event_height(description, probe)},
                                     std::move(observed.value)},
                           assembly.probe_member(i));
    }
    if (!description.stop) return;
    const std::size_t index = description.probes.size();
    const ir::MemberId member = assembly.probe_member(index);
    const Observed observed = Observer(assembly, description.stop->probe, index).observe();
    assembly.graph.add(ir::Stop{assembly.evaluated(description.stop->when, {observed.value}, member)}, member);
}

}  // namespace nefsim::builder
