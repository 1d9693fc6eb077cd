#include "model/keys.hpp"

#include <limits>

namespace nefsim::model {
namespace {

using types::Category;
using types::FieldKind;
using types::Range;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr Range positive{0, infinity, false, false};
constexpr Range at_least(double low) { return {low, infinity, true, false}; }

Key field(const char* name, FieldKind kind, const char* description, Range range = {}) {
    Key key;
    key.name = name;
    key.kind = kind;
    key.description = description;
    key.range = range;
    if (kind == FieldKind::wholes) key.min_rank = key.max_rank = 1;
    return key;
}

Key part(const char* name, const char* form, const char* description) {
    Key key = field(name, FieldKind::word, description);
    key.form = form;
    return key;
}

Key required(Key key) {
    key.required = true;
    return key;
}

Key nullable(Key key) {
    key.nullable = true;
    return key;
}

Key object(const char* name, Category category, const char* description) {
    Key key = field(name, FieldKind::object, description);
    key.category = category;
    return key;
}

Key samples(const char* name, std::size_t min_rank, std::size_t max_rank, const char* description) {
    Key key = field(name, FieldKind::samples, description);
    key.min_rank = min_rank;
    key.max_rank = max_rank;
    return key;
}

Key word(const char* name, std::vector<std::string> words, const char* description) {
    Key key = field(name, FieldKind::word, description);
    key.words = std::move(words);
    return key;
}

Key seed(const char* name, const char* description) {
    return nullable(field(name, FieldKind::whole, description, {0, 4294967295.0, true, true}));
}

Keys joined(std::initializer_list<Keys> tables) {
    Keys all;
    for (const Keys& table : tables) all.insert(all.end(), table.begin(), table.end());
    all.push_back(part("description", "note", "A note for readers, which changes nothing."));
    return all;
}

Key repetition() { return part("for", "for", "Repeats this entry for every combination of the variables' values."); }
Key member_seed() { return seed("seed", "Seeds the random draws. Default: derived from the name."); }

Keys contents() {
    return {
        part("parameters", "parameters", "Named values for use in expressions. They may use one another."),
        part("defaults", "defaults", "Fields for the members that lack them, in inner networks too."),
        part("types", "types", "Neuron types and learning rules given by equations."),
        part("nodes", "nodes", "Inputs, functions and junctions, by name."),
        part("ensembles", "ensembles", "Groups of neurons that represent a vector, by name."),
        part("networks", "networks", "Inner networks by name: inline, from a file, or prebuilt."),
        part("connections", "connections", "The connections between members."),
        part("probes", "probes", "What to record, by name."),
    };
}

Keys top_level() {
    return {
        part("$schema", "note", "Where an editor finds the schema."),
        field("version", FieldKind::whole, "The version of the format.", {1, 1, true, true}),
        field("dt", FieldKind::number, "The time step in seconds. Default: 0.001.", positive),
        field("duration", FieldKind::number, "The time to simulate, in seconds. Default: 1.", at_least(0)),
        seed("seed", "Seeds the build: neurons and random weights. Default: 0."),
        seed("noise_seed", "Seeds the run: noise and stochastic spiking. Default: seed + 1."),
        part("stop", "stop", "Ends the run early, when a condition holds."),
    };
}

Keys node() {
    return {
        part("output", "output", "A constant, an expression of t and x, a process or a synapse. Default: the input."),
        nullable(field("size_in", FieldKind::whole, "The size of the input x. Default: 0.", at_least(0))),
        nullable(field("size_out", FieldKind::whole, "The size of the output. Default: inferred.", at_least(1))),
        part("state", "arrays", "The initial values of variables that last from step to step."),
        part("step", "assignments", "Assignments that run in order in every step, before the output."),
    };
}

// Not required here, since defaults may give them.
Keys ensemble_sizes() {
    return {field("n_neurons", FieldKind::whole, "The number of neurons.", at_least(1)),
            field("dimensions", FieldKind::whole, "The size of the represented vector.", at_least(1))};
}

Keys ensemble_tuning() {
    return {
        field("radius", FieldKind::number, "The largest length that is represented well. Default: 1.", at_least(1e-10)),
        samples("encoders", 2, 2, "A preferred direction for each neuron. Default: spread over the sphere."),
        field("normalize_encoders", FieldKind::flag, "Scales each encoder to length 1. Default: true."),
        samples("intercepts", 0, 1, "Where each neuron starts to fire, in radii. Default: Uniform(-1, 0.9)."),
        samples("max_rates", 0, 1, "Each neuron's rate at the radius, in Hz. Default: Uniform(200, 400)."),
        nullable(samples("gain", 0, 1, "With bias, replaces intercepts and max_rates.")),
        nullable(samples("bias", 0, 1, "With gain, replaces intercepts and max_rates.")),
        samples("eval_points", 2, 2, "Where decoders are fitted, in radii. Default: spread over the ball."),
        nullable(field("n_eval_points", FieldKind::whole, "How many such points to draw.", at_least(0))),
        object("neuron_type", Category::neuron, "The neuron model. Default: LIF."),
        nullable(object("noise", Category::process, "A process added to each neuron's current.")),
    };
}

Keys connection_ends() {
    return {
        required(part("pre", "text", "The source, such as memory, memory[0] or memory.neurons.")),
        required(part("post", "text", "The target, such as motor, motor[1:3] or channel.learning_rule.")),
        part("name", "text", "Lets probes and other connections refer to this one."),
    };
}

Keys connection_fields() {
    return {
        part("function", "function", "An expression of x, a list of them, or a matrix of targets."),
        part("transform", "weights",
             "A number, vector, matrix, distribution or transform, applied after the function."),
        nullable(object("synapse", Category::synapse, "A filter, or the tau of a Lowpass. Default: 0.005.")),
        object("solver", Category::solver, "Finds the decoders. Default: LstsqL2."),
        part("learning_rule_type", "rules", "A learning rule, or a list of them."),
        nullable(samples("eval_points", 2, 2, "Where the decoders are fitted. Default: the ensemble's points.")),
        field("scale_eval_points", FieldKind::flag, "Multiplies eval_points by the radius. Default: true."),
        nullable(field("delay", FieldKind::number, "Delivers the value this many seconds later.", at_least(0))),
        member_seed(),
    };
}

Keys probed_value() {
    return {
        nullable(part("attr", "optional_text", "What to read, such as voltage or weights. Default: the output.")),
        nullable(object("synapse", Category::synapse, "A filter, or the tau of a Lowpass. Default: none.")),
        object("solver", Category::solver, "Finds the decoders of an ensemble's value. Default: LstsqL2."),
        member_seed(),
    };
}

Keys probe_options() {
    return {
        nullable(field("sample_every", FieldKind::number, "Seconds between samples. Default: dt.", positive)),
        nullable(field("start", FieldKind::number, "Keeps only the steps after this time.", at_least(0))),
        nullable(field("end", FieldKind::number, "Keeps only the steps up to this time.", at_least(0))),
        nullable(word("reduce", {"mean", "sum", "min", "max", "rms", "last"}, "Stores one sample: a metric.")),
        nullable(field("every", FieldKind::number, "With reduce: one sample for each part of this length.", positive)),
        field("events", FieldKind::flag, "Stores the time and the neuron of each spike."),
    };
}

Keys equations(const char* kind) {
    return {required(word("kind", {kind}, "What the equations define.")),
            part("parameters", "parameters", "Default values, which each use of the type can replace.")};
}

void add_equation_tables(KeyTables& tables) {
    tables.neuron_equations =
        joined({equations("neuron"),
                {part("state", "arrays", "The initial values of each neuron's variables."),
                 part("inputs", "names", "Inputs beside J, which connections reach as ensemble.neurons.NAME."),
                 part("step", "assignments", "Assignments that run in order in every step."),
                 required(part("output", "expression", "The activity. A spike has the height 1 / dt.")),
                 part("rate", "expression", "The steady rate for the current J. Default: measured by simulation.")}});
    tables.rule_equations = joined(
        {equations("learning_rule"),
         {part("traces", "traces", "Filtered activities, by name."),
          part("size_in", "rule_input", "The size of error: 0, 1, or \"post\" for one value per row."),
          required(part("delta", "expression", "One weight's change in a step, from w, pre, post and error."))}});
    tables.trace = joined({{required(word("of", {"pre", "post"}, "Whose activities to filter.")),
                            required(nullable(object("synapse", Category::synapse, "The filter.")))}});
}

KeyTables make_tables() {
    const Key target = required(part("target", "text", "What to probe, such as memory or memory.neurons[:20]."));
    KeyTables tables;
    tables.model = joined({top_level(), contents()});
    tables.inline_network = joined({contents(), {member_seed(), repetition()}});
    tables.file_network = joined({{required(part("file", "text", "A model file, relative to this one.")),
                                   part("parameters", "parameters", "Replaces values of that file's parameters."),
                                   member_seed(), repetition()}});
    tables.node = joined({node(), {repetition()}});
    tables.ensemble = joined({ensemble_sizes(), ensemble_tuning(), {member_seed(), repetition()}});
    tables.connection = joined({connection_ends(), connection_fields(), {repetition()}});
    tables.probe = joined({{target, repetition()}, probed_value(), probe_options()});
    tables.stop = joined(
        {{target, required(part("when", "expression", "A condition on t and the probed value x."))}, probed_value()});
    tables.defaults = joined({{part("ensemble", "ensemble_defaults", "Fields for ensembles, in prebuilt networks too."),
                               part("connection", "connection_defaults", "Fields for connections."),
                               part("probe", "probe_defaults", "Fields for probes.")}});
    tables.ensemble_defaults = joined({ensemble_sizes(), ensemble_tuning(), {member_seed()}});
    tables.connection_defaults = joined({connection_fields()});
    tables.probe_defaults = joined({probed_value(), probe_options()});
    tables.array_file = joined({{required(part("file", "text", "A .npy, CSV or HDF5 file, relative to this one.")),
                                 part("dataset", "text", "The path of the array inside an HDF5 file.")}});
    tables.random_parameter =
        joined({{required(object("sample", Category::distribution, "The distribution to draw from.")),
                 required(field("shape", FieldKind::wholes, "[N] or [N, d].", at_least(1))), member_seed()}});
    add_equation_tables(tables);
    return tables;
}

Keys make_keys(const types::Type& type) {
    Keys own = {required(part("type", "text", "The name of the type."))};
    for (const types::Field& field : type.fields) {
        own.push_back({field, field.kind == FieldKind::functions ? "functions" : ""});
    }
    if (type.category != Category::network) return joined({own});
    own.push_back(repetition());
    if (type.find_field("seed") == nullptr) own.push_back(member_seed());
    return joined({own, type.takes_ensemble_fields ? ensemble_tuning() : Keys{}});
}

}  // namespace

const KeyTables& keys() {
    static const KeyTables tables = make_tables();
    return tables;
}

const Keys& keys_of(const types::Type& type) {
    static const std::map<const types::Type*, Keys> tables = [] {
        std::map<const types::Type*, Keys> made;
        for (const types::Type* known : types::all_types()) made[known] = make_keys(*known);
        return made;
    }();
    return tables.at(&type);
}

}  // namespace nefsim::model
