#include "model/keys.hpp"

#include "types/catalog.hpp"

namespace nefsim::model {
namespace {

using namespace types::fields;
using types::Category;
using types::FieldKind;

// The reader has the defaults. So every key is made with `none` or `required`, and may be null unless it says so.
Key not_null(Key key) {
    key.nullable = false;
    return key;
}

Key optional_part(const char* name, const char* form, const char* description) {
    return {of_kind(FieldKind::word, name, none, description), form};
}

Key part(const char* name, const char* form, const char* description) {
    return not_null(optional_part(name, form, description));
}

Key needed_part(const char* name, const char* form, const char* description) {
    return {of_kind(FieldKind::word, name, required, description), form};
}

Key choice(const char* name, const Fallback& fallback, std::vector<std::string> words, const char* description) {
    Key key = of_kind(FieldKind::word, name, fallback, description);
    key.words = std::move(words);
    return key;
}

Key toggle(const char* name, const char* description) {
    return not_null(of_kind(FieldKind::flag, name, none, description));
}

Key seed(const char* name, const char* description) { return whole(name, none, from_to(0, UINT32_MAX), description); }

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
        part("vocabulary", "vocabulary", "Named semantic pointers, for this network and those inside it."),
        part("routes", "pointer_map", "Targets, each with the pointer expression that it always gets."),
        part("rules", "action_rules", "Actions by name. That with the highest utility is let through."),
    };
}

Keys top_level() {
    return {
        part("$schema", "note", "Where an editor finds the schema."),
        not_null(whole("version", none, from_to(1, 1), "The version of the format.")),
        not_null(number("dt", none, above(0), "The time step in seconds. Default: 0.001.")),
        not_null(number("duration", none, at_least(0), "The time to simulate, in seconds. Default: 1.")),
        seed("seed", "Seeds the build: neurons and random weights. Default: 0."),
        seed("noise_seed", "Seeds the run: noise and stochastic spiking. Default: seed + 1."),
        part("stop", "stop", "Ends the run early, when a condition holds."),
    };
}

Keys node() {
    return {
        part("output", "output", "A constant, an expression of t and x, a process or a synapse. Default: the input."),
        whole("size_in", none, at_least(0), "The size of the input x. Default: 0."),
        whole("size_out", none, at_least(1), "The size of the output. Default: inferred."),
        part("state", "arrays", "The initial values of variables that last from step to step."),
        part("step", "assignments", "Assignments that run in order in every step, before the output."),
    };
}

// Not required here, since defaults may give them.
Keys ensemble_sizes() {
    return {not_null(whole("n_neurons", none, at_least(1), "The number of neurons.")),
            not_null(whole("dimensions", none, at_least(1), "The size of the represented vector."))};
}

Keys ensemble_tuning() {
    return {
        not_null(number("radius", none, at_least(1e-10), "The largest length that is represented well. Default: 1.")),
        not_null(samples("encoders", none, {2, 2},
                         "A preferred direction for each neuron. Default: spread over the sphere.")),
        toggle("normalize_encoders", "Scales each encoder to length 1. Default: true."),
        not_null(samples("intercepts", none, {0, 1},
                         "Where each neuron starts to fire, in radii. Default: Uniform(-1, 0.9).")),
        not_null(
            samples("max_rates", none, {0, 1}, "Each neuron's rate at the radius, in Hz. Default: Uniform(200, 400).")),
        samples("gain", none, {0, 1}, "With bias, replaces intercepts and max_rates."),
        samples("bias", none, {0, 1}, "With gain, replaces intercepts and max_rates."),
        not_null(samples("eval_points", none, {2, 2},
                         "Where decoders are fitted, in radii. Default: spread over the ball.")),
        whole("n_eval_points", none, at_least(0), "How many such points to draw."),
        not_null(object("neuron_type", none, Category::neuron, "The neuron model. Default: LIF.")),
        object("noise", none, Category::process, "A process added to each neuron's current."),
    };
}

Keys connection_ends() {
    return {
        needed_part("pre", "text", "The source, such as memory, memory[0] or memory.neurons."),
        needed_part("post", "text", "The target, such as motor, motor[1:3] or channel.learning_rule."),
        part("name", "text", "Lets probes and other connections refer to this one."),
    };
}

Key delay() {
    Key key = by_position(
        samples("delay", none, {0, 1},
                "Delivers the value this many seconds later. With Sparse, it may differ between synapses."));
    key.range = at_least(0);
    key.form = "delay";
    return key;
}

Keys connection_fields() {
    return {
        part("function", "function", "An expression of x, a list of them, or a matrix of targets."),
        part("transform", "weights",
             "A number, vector, matrix, distribution or transform, applied after the function."),
        object("synapse", none, Category::synapse, "A filter, or the tau of a Lowpass. Default: 0.005."),
        not_null(object("solver", none, Category::solver, "Finds the decoders. Default: LstsqL2.")),
        part("learning_rule_type", "rules", "A learning rule, or a list of them."),
        samples("eval_points", none, {2, 2}, "Where the decoders are fitted. Default: the ensemble's points."),
        toggle("scale_eval_points", "Multiplies eval_points by the radius. Default: true."),
        delay(),
        member_seed(),
    };
}

Keys probed_value() {
    return {
        optional_part("attr", "text", "What to read, such as voltage or weights. Default: the output."),
        object("synapse", none, Category::synapse, "A filter, or the tau of a Lowpass. Default: none."),
        not_null(
            object("solver", none, Category::solver, "Finds the decoders of an ensemble's value. Default: LstsqL2.")),
        member_seed(),
    };
}

Keys probe_options() {
    return {
        number("sample_every", none, above(0), "Seconds between samples. Default: dt."),
        number("start", none, at_least(0), "Keeps only the steps after this time."),
        number("end", none, at_least(0), "Keeps only the steps up to this time."),
        choice("reduce", none, {"mean", "sum", "min", "max", "rms", "std", "last"}, "Stores one sample: a metric."),
        number("every", none, above(0), "With reduce: one sample for each part of this length."),
        toggle("events", "Stores the time and the neuron of each spike."),
        optional_part("similarity", "similarity",
                      "Records the dot product with each of these pointers; true for all words."),
        optional_part("labels", "name_or_names", "A name for each of its values, for figures and tables."),
        optional_part("unit", "text", "The unit of its values, for figures and tables."),
    };
}

Keys equations(const char* kind) {
    return {choice("kind", required, {kind}, "What the equations define."),
            part("parameters", "parameters", "Default values, which each use of the type can replace.")};
}

void add_equation_tables(KeyTables& tables) {
    const Keys neuron{
        part("state", "arrays", "The initial values of each neuron's variables."),
        part("inputs", "names", "Inputs beside J, which connections reach as ensemble.neurons.NAME."),
        part("step", "assignments", "Assignments that run in order in every step."),
        part("rate", "expression", "The steady rate for the current J. Default: measured by simulation.")};
    tables.neuron_equations =
        joined({equations("neuron"),
                neuron,
                {needed_part("output", "expression", "The activity. A spike has the height 1 / dt.")}});
    tables.spiking_equations =
        joined({equations("neuron"),
                neuron,
                {needed_part("spike", "expression", "The condition for a spike, after the step."),
                 part("reset", "assignments", "Assignments that run after a spike."),
                 part("refractory", "expression", "The seconds after a spike in which it is resting. Default: 0.")}});
    const Key size_in = part("size_in", "rule_input", "The size of error: 0, 1, or \"post\" for one value per row.");
    tables.rule_equations =
        joined({equations("learning_rule"),
                {part("traces", "traces", "Filtered activities, by name."), size_in,
                 needed_part("delta", "expression", "One weight's change in a step, from w, pre, post and error.")}});
    tables.event_rule_equations =
        joined({equations("learning_rule"),
                {part("state", "arrays", "The initial values of each synapse's variables beside w."), size_in,
                 part("on_pre", "assignments", "Assignments that run when a spike arrives."),
                 part("on_post", "assignments", "Assignments that run when the post neuron spikes."),
                 part("output", "expression", "What a spike is multiplied by. Default: w as it was before on_pre.")}});
    tables.trace = joined({{choice("of", required, {"pre", "post"}, "Whose activities to filter."),
                            synapse("synapse", required, "The filter.")}});
}

void add_pointer_tables(KeyTables& tables) {
    tables.vocabulary = joined({{
        whole("dimensions", required, from_to(2, largest_count), "The size of every pointer."),
        part("words", "words", "Names of random unit vectors, each with a capital first; n stands for W0 to Wn-1."),
        part("unitary", "word_list", "More words, which keep the length of what they are bound to."),
        part("define", "arrays", "More words, each a pointer expression of the others, or numbers."),
        not_null(number("max_similarity", none, any,
                        "Words are drawn until their dot products are below it. Default: 0.1.")),
        member_seed(),
    }});
    tables.action_rule = joined(
        {{needed_part("if", "pointer", "Its utility: a scalar, such as dot(vision, RED)."),
          part("then", "pointer_map", "Targets, each with what it gets while the rule is chosen."), repetition()}});
}

KeyTables make_tables() {
    const Key target = needed_part("target", "text", "What to probe, such as memory or memory.neurons[:20].");
    Key shape = wholes("shape", required, "[N] or [N, d].");
    shape.range = at_least(1);  // memory sets the limit
    KeyTables tables;
    tables.model = joined({top_level(), contents()});
    tables.inline_network = joined({contents(), {member_seed(), repetition()}});
    tables.file_network = joined({{needed_part("file", "text", "A model file, relative to this one."),
                                   part("parameters", "parameters", "Replaces values of that file's parameters."),
                                   member_seed(), repetition()}});
    tables.node = joined({node(), {repetition()}});
    tables.ensemble = joined({ensemble_sizes(), ensemble_tuning(), {member_seed(), repetition()}});
    tables.connection = joined({connection_ends(), connection_fields(), {repetition()}});
    tables.probe = joined({{target, repetition()}, probed_value(), probe_options()});
    tables.stop = joined(
        {{target, needed_part("when", "expression", "A condition on t and the probed value x.")}, probed_value()});
    tables.defaults = joined({{part("ensemble", "ensemble_defaults", "Fields for ensembles, in prebuilt networks too."),
                               part("connection", "connection_defaults", "Fields for connections."),
                               part("probe", "probe_defaults", "Fields for probes.")}});
    tables.ensemble_defaults = joined({ensemble_sizes(), ensemble_tuning(), {member_seed()}});
    tables.connection_defaults = joined({connection_fields()});
    tables.probe_defaults = joined({probed_value(), probe_options()});
    tables.array_file = joined({{needed_part("file", "text", "A .npy, CSV or HDF5 file, relative to this one."),
                                 part("dataset", "text", "The path of the array inside an HDF5 file."),
                                 part("columns", "name_or_names", "The headings of the columns to take from a CSV.")}});
    tables.random_parameter = joined(
        {{object("sample", required, Category::distribution, "The distribution to draw from."), shape, member_seed()}});
    add_equation_tables(tables);
    add_pointer_tables(tables);
    return tables;
}

Keys make_keys(const types::Type& type) {
    Keys own = {needed_part("type", "text", "The name of the type.")};
    own.insert(own.end(), type.fields.begin(), type.fields.end());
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
