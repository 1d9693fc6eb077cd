#include "model/members/probe.hpp"

#include <algorithm>
#include <cmath>

#include "model/formats/text.hpp"
#include "model/limits.hpp"
#include "model/members/weights.hpp"
#include "model/pointers/expression.hpp"
#include "model/programs.hpp"
#include "model/repetition.hpp"
#include "model/spikes.hpp"
#include "model/values.hpp"
#include "support/counts.hpp"
#include "types/neurons.hpp"
#include "types/rules.hpp"
#include "types/transform_types.hpp"

namespace nefsim::model {
namespace {

struct Attribute {
    std::string name;
    std::size_t size = 0;
    bool is_vector = true;  // else it cannot take an index
};

using Attributes = std::vector<Attribute>;

Attributes of_node(const Node& node) {
    Attributes attributes = {{"output", node.size_out}};
    for (const auto& [name, start] : node.state) attributes.push_back({name, start->size()});
    return attributes;
}

std::size_t weight_count(const Connection& connection, const Description& description) {
    const ArrayPtr& given = connection.transform.values.array;
    if (given && !is_decoded(connection, description)) return given->size();
    return weight_rows(connection, description) * weight_columns(connection, description);
}

Attributes of_connection(const Connection& connection, const Description& description) {
    const End& pre = connection.pre;
    const bool from_neurons =
        pre.kind == End::Kind::neurons || pre.kind == End::Kind::neuron_state || is_decoded(connection, description);
    const std::size_t size_in = pre.kind == End::Kind::node ? description.nodes[pre.index].size_out
                                : from_neurons              ? description.ensembles[pre.index].n_neurons
                                                            : description.ensembles[pre.index].dimensions;
    const std::size_t weights = weight_count(connection, description);
    Attributes attributes{
        {"output", weight_rows(connection, description)}, {"input", size_in}, {"weights", weights, false}};
    const ObjectPtr& object = connection.transform.object;
    if (object && !object->is("Sparse")) return attributes;
    // The number of synapses that are placed by chance is not known yet.
    const double entries = !object ? static_cast<double>(weights)
                           : object->is_set("probability")
                               ? 0
                               : types::expected_entries(*object, connection.size_out, connection.size_mid);
    attributes.push_back({"entries", static_cast<std::size_t>(entries), false});
    return attributes;
}

Attributes of_rule(const Rule& rule, const Connection& connection, const Description& description) {
    std::size_t rows = weight_rows(connection, description);
    std::size_t columns = weight_columns(connection, description);
    if (types::rule_target(*rule.type) == types::RuleTarget::encoders) {
        rows = description.ensembles[connection.post.index].n_neurons;
        columns = description.ensembles[connection.post.index].dimensions;
    }
    const std::vector<types::RuleOperand> operands = types::rule_operands(*rule.type);
    Attributes attributes;
    for (const std::string& name : types::probeable(*rule.type)) {
        const auto operand = std::ranges::find(operands, name, &types::RuleOperand::attribute);
        if (name == "delta" && connection.transform.object) continue;
        if (name == "error") {
            attributes.push_back({name, rule.size_in});
        } else if (operand != operands.end()) {
            attributes.push_back({name, operand->source == types::RuleSource::pre ? columns : rows});
        } else {
            attributes.push_back({name, (name == "inv_gamma" ? columns : rows) * columns, false});
        }
    }
    return attributes;
}

/// What can be probed there. The first is the default.
Attributes attributes_of(const End& end, const Description& description) {
    if (end.kind == End::Kind::node) return of_node(description.nodes[end.index]);
    if (end.kind == End::Kind::connection) return of_connection(description.connections[end.index], description);
    if (end.kind == End::Kind::rule) {
        const Connection& connection = description.connections[end.index];
        return of_rule(connection.rules[end.port], connection, description);
    }
    const Ensemble& ensemble = description.ensembles[end.index];
    if (end.kind == End::Kind::ensemble) {
        const std::size_t rows = types::is_direct(*ensemble.neuron_type) ? ensemble.dimensions : ensemble.n_neurons;
        return {{"decoded_output", ensemble.dimensions},
                {"input", ensemble.dimensions},
                {"scaled_encoders", rows * ensemble.dimensions, false}};
    }
    Attributes attributes;
    for (const std::string& name : types::probeable(*ensemble.neuron_type))
        attributes.push_back({name, ensemble.n_neurons});
    return attributes;
}

Attribute choose_attribute(const Probe& probe, const Reference& target, const Fields& fields) {
    const Attributes attributes = attributes_of(target.end, fields.scope().reading().description);
    const auto found =
        probe.attr.empty() ? attributes.begin() : std::ranges::find(attributes, probe.attr, &Attribute::name);
    if (found != attributes.end()) return *found;
    std::vector<std::string> names;
    for (const Attribute& attribute : attributes) names.push_back(attribute.name);
    if (names.empty()) fail(target.item, "is a rule with nothing to probe\nprobe the \"entries\" of its connection");
    const bool on_ensemble = target.end.kind == End::Kind::ensemble;
    fail(fields.at("attr"), "is {}, which {} does not have{}{}", in_quotes(probe.attr), target.name,
         suggest(probe.attr, names),
         on_ensemble ? fmt::format("\nspikes and states belong to {}.neurons", target.name) : "");
}

void check_probed_connection(const Probe& probe, const Fields& fields) {
    const Description& description = fields.scope().reading().description;
    const Connection& connection = description.connections[probe.target.index];
    if (probe.attr == "output" && connection.delay_steps > 0 && !connection.delays) {
        fail(fields.item(), "asks for the output of {}, which has a delay\nprobe what it leads to instead",
             description.describe(connection));
    }
    if ((probe.attr == "weights" || probe.attr == "entries") && connection.transform.kind == Transform::Kind::none &&
        !is_decoded(connection, description)) {
        fail(fields.item(), "asks for the weights of {}, which has neither a transform nor decoders",
             description.describe(connection));
    }
}

/// Sets the target and the attribute, and returns the size of a sample.
std::size_t aim(Probe& probe, const Reference& target, const Fields& fields) {
    const Description& description = fields.scope().reading().description;
    if (target.end.kind == End::Kind::neuron_input) {
        fail(target.item, "is an input of neurons, which cannot be probed\nprobe the connection that feeds it");
    }
    const Attribute attribute = choose_attribute(probe, target, fields);
    if (!attribute.is_vector && !target.index.empty()) {
        fail(target.item, "has an index, but {} can only be probed whole", attribute.name);
    }
    probe.attr = attribute.name;
    probe.target = target.end;
    probe.target.slice = target.slice(attribute.is_vector ? attribute.size : 0, fields.scope());
    if (probe.target.kind == End::Kind::connection) check_probed_connection(probe, fields);
    if (probe.target.kind == End::Kind::ensemble && probe.attr == "decoded_output") {
        const Ensemble& ensemble = description.ensembles[probe.target.index];
        if (!types::is_direct(*ensemble.neuron_type)) {
            check_decoding(probe.solver, ensemble, {}, probe.target.slice.count, false, fields);
        }
    }
    const std::size_t size = attribute.is_vector ? probe.target.slice.count : attribute.size;
    if (!probe.directions) return size;
    if (attribute.is_vector && size == probe.directions->columns()) return probe.directions->rows();
    fail(fields.at("similarity"), "needs a pointer of this vocabulary's {} dimensions, but {} gives {}",
         probe.directions->columns(), target.name, attribute.is_vector ? counted(size, "value") : "a matrix");
}

void check_events(const Probe& probe, const Fields& fields) {
    const Description& description = fields.scope().reading().description;
    const bool spikes = spike_height(probe.target, description) > 0;
    if ((probe.target.kind != End::Kind::neurons && !spikes) || probe.attr != "output") {
        fail(fields.at("events"),
             "needs the output of neurons, or of a spike source\nuse a target such as \"memory.neurons\", without "
             "\"attr\"");
    }
    if (const ObjectPtr neuron = spikes ? nullptr : description.ensembles[probe.target.index].neuron_type;
        neuron && !neuron->equations)
        fail(fields.at("events"), "needs spikes, but {} neurons give rates", neuron->name());
    const char* clash = probe.synapse                     ? "synapse"
                        : probe.sample_every              ? "sample_every"
                        : probe.reduce != Reduction::none ? "reduce"
                        : probe.directions                ? "similarity"
                                                          : nullptr;
    if (clash != nullptr) fail(fields.at(clash), "cannot go with \"events\", which stores every single spike");
}

void check_times(Probe& probe, const Fields& fields) {
    Reading& reading = fields.scope().reading();
    const double dt = reading.description.dt;
    if (probe.reduce == Reduction::none && fields.is_set("every")) {
        fail(fields.at("every"), "needs \"reduce\"\nto keep fewer samples, use \"sample_every\"");
    }
    if (probe.reduce == Reduction::none) probe.every.reset();
    if (probe.every && std::nearbyint(*probe.every / dt) < 1) {
        fail(fields.at("every"), "is {} s, less than one step of {} s", *probe.every, dt);
    }
    if (probe.end && *probe.end <= probe.start) {
        reading.diagnostics.warn(fields.at("end"), "is not after \"start\", so the probe records nothing");
    }
    const double never = max_steps * dt;
    probe.start = std::min(probe.start, never);
    for (std::optional<double>* time : {&probe.end, &probe.every, &probe.sample_every}) {
        if (*time) *time = std::min(**time, never);
    }
}

/// Finishes the draft's probe, and returns the size of a sample.
std::size_t finish(ProbeDraft& draft, const std::string& name, Network& network, Fields& fields) {
    std::optional<Reference> target;
    fields.with("target", [&](const Item& item) {
        target = resolve(fill_braces(item.text(), item, fields.scope()), item, network,
                         fields.scope().reading().description);
    });
    if (fields.any_failed({"target", "attr", "reduce", "when", "similarity"}) || !draft.is_sound)
        throw AlreadyReported{};
    draft.probe.name = network.prefix + name;
    draft.probe.where = fields.item()->where;
    draft.probe.seed = draft.seed.value_or(derived_seed(network.seed, name));
    return aim(draft.probe, *target, fields);
}

/// Those of the pointers that it is compared with, or of a port that has some.
std::vector<std::string> implied_labels(const ProbeDraft& draft, const Reading& reading) {
    if (draft.probe.directions) return draft.pointer_labels;
    const End& target = draft.probe.target;
    const auto port = reading.node_labels.find(target.index);
    std::vector<std::string> labels;
    if (target.kind != End::Kind::node || port == reading.node_labels.end()) return labels;
    for (std::size_t i = 0; i < target.slice.count; ++i) labels.push_back(port->second[target.slice[i]]);
    return labels;
}

void check_labels(const Probe& probe, std::size_t size, const Fields& fields) {
    if (probe.labels.empty() || probe.labels.size() == size || fields.failed("labels")) return;
    fail(fields.at("labels"), "has {}, but the probe records {}\ngive one name for each",
         counted(probe.labels.size(), "name"), counted(size, "value"));
}

Reduction to_reduce(const types::Value& word) {
    if (word.is_none()) return Reduction::none;
    constexpr auto names = names_of(Reduction::none);
    return static_cast<Reduction>(std::ranges::find(names, word.word()) - names.begin());
}

}  // namespace

void ProbeDraft::read(Fields& fields) {
    fields.with("attr", [&](const Item& attr) { probe.attr = attr->is(Json::Kind::null) ? "" : attr.text(); });
    fields.read("synapse", probe.synapse);
    fields.read("solver", probe.solver);
    fields.read("seed", seed);
    fields.read("sample_every", probe.sample_every);
    fields.read("start", probe.start);
    fields.read("end", probe.end);
    fields.read("every", probe.every);
    fields.read("events", probe.events);
    if (const auto word = fields.value("reduce")) probe.reduce = to_reduce(*word);
    fields.with("similarity", [&](const Item& item) {
        const bool is_off = item->is(Json::Kind::null) || (item->is(Json::Kind::boolean) && item->number == 0);
        pointers::Rows rows = is_off ? pointers::Rows() : pointers::read_rows(item, fields.scope());
        probe.directions = rows.matrix;
        pointer_labels = std::move(rows.labels);
    });
    fields.with("unit", [&](const Item& unit) { probe.unit = unit->is(Json::Kind::null) ? "" : read_line(unit); });
    fields.with("labels", [&](const Item& labels) {
        probe.labels = labels->is(Json::Kind::null) ? std::vector<std::string>() : read_distinct_names(labels);
    });
}

Probe read_probe(const Item& item, const std::string& name, const ProbeDraft& defaults, Network& network,
                 Scope& scope) {
    Fields fields(item, keys().probe, scope);
    bool events = false;
    fields.read("events", events);
    ProbeDraft draft = events ? ProbeDraft{} : defaults;
    draft.read(fields);
    check_labels(draft.probe, finish(draft, name, network, fields), fields);
    if (draft.probe.labels.empty()) draft.probe.labels = implied_labels(draft, scope.reading());
    if (draft.probe.events) check_events(draft.probe, fields);
    check_times(draft.probe, fields);
    return std::move(draft.probe);
}

Stop read_stop(const Item& item, Network& network, Scope& scope) {
    Fields fields(item, keys().stop, scope);
    ProbeDraft draft;
    draft.read(fields);
    const std::size_t size = finish(draft, "stop", network, fields);
    if (size == 0)
        fail(fields.at("attr"), "has no known size, since the synapses are placed by chance\nuse \"weights\"");
    const ProgramPtr when = read_function(fields.at("when"), size, scope, {.has_time = true});
    if (when->result_size() != 1) {
        fail(fields.at("when"), "gives {} values, but must give one\nreduce them, as in \"max(x) > 1\"",
             when->result_size());
    }
    return {std::move(draft.probe), when};
}

}  // namespace nefsim::model
