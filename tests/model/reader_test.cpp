#include "model/reader.hpp"

#include <catch2/catch.hpp>

#include "expr/program.hpp"
#include "types/equations.hpp"

using namespace nefsim;
using namespace nefsim::model;
using Catch::Contains;

namespace {

using Settings = std::vector<std::pair<std::string, std::string>>;

/// `members` is a model without its outer braces, and with single quotes. Its files are in tests/model/data.
Description read(std::string members, const Settings& settings = {}) {
    std::ranges::replace(members, '\'', '"');
    ReadOptions options;
    options.settings = settings;
    options.sampler = [](const types::Object&, const Shape& shape, Seed seed) { return Array::filled(shape, seed); };
    return Document(NEFSIM_SOURCE_DIR "/tests/model/data/model.json", "{" + members + "}").read(options);
}

std::vector<std::string> problems(const std::string& members, const Settings& settings = {}) {
    std::vector<std::string> messages;
    try {
        read(members, settings);
    } catch (const Error& error) {
        for (const Problem& problem : error.problems()) messages.push_back(problem.message);
    }
    return messages;
}

void check_one_problem(const std::string& members, const std::string& words, const Settings& settings = {}) {
    const std::vector<std::string> messages = problems(members, settings);
    CAPTURE(members, messages);
    REQUIRE(messages.size() == 1);
    CHECK_THAT(messages[0], Contains(words));
}

const std::string some_members = R"(
    'nodes': {'u': {'output': ['t', 1]}, 'sum': {'size_in': 2}},
    'ensembles': {'a': {'n_neurons': 10, 'dimensions': 2}, 'b': {'n_neurons': 6, 'dimensions': 3},
                  'exact': {'n_neurons': 1, 'dimensions': 1, 'neuron_type': 'Direct'},
                  'rates': {'n_neurons': 4, 'dimensions': 1, 'neuron_type': 'lifrate'}},)";

}  // namespace

TEST_CASE("Seeds come from names") {
    const Description model = read(some_members + R"('seed': 'k', 'connections': [{'pre': 'u', 'post': 'b[ :2]'},
        {'pre': 'u', 'post': 'b[:{k - 1}]'}],
        'parameters': {'k': 3, 'drawn': {'sample': 'UniformHypersphere', 'shape': [1, 2]}})");
    CHECK(derived_seed(3, "a") == 373583426);
    CHECK(model.ensembles[0].seed == derived_seed(3, "a"));
    CHECK(model.nodes[1].noise_seed == derived_seed(4, "u"));
    CHECK(model.connections[1].name == "u->b[:2]#2");
    CHECK(model.connections[1].seed == derived_seed(3, "u->b[:2]#2"));
    CHECK(model.parameters[0].value->values[0] == derived_seed(3, "drawn"));
}

TEST_CASE("Parameters may form a chain longer than the stack is deep") {
    std::string parameters = "'p20000': 0";
    for (int i = 0; i < 20000; ++i)
        parameters += ", 'p" + std::to_string(i) + "': 'p" + std::to_string(i + 1) + " + 1'";
    CHECK(read("'duration': 'p0', 'parameters': {" + parameters + "}").duration == 20000);
}

TEST_CASE("A default is evaluated where it is written, and a file sees only its own parameters") {
    const Description model = read(R"('parameters': {'n': 4, 'r': 2},
        'defaults': {'ensemble': {'n_neurons': 'n', 'dimensions': 1, 'radius': 'r'}, 'connection': {'synapse': null}},
        'networks': {'inline': {'parameters': {'n': '2 * n', 'r': 9}, 'ensembles': {'a': {}, 'b': {'n_neurons': 'n'}}},
                     'saved': {'file': 'part.json', 'parameters': {'size': 'n - 1'}}},
        'connections': [{'pre': 'inline.a', 'post': 'saved.cells'}])");
    CHECK(model.ensembles[0].n_neurons == 4);
    CHECK(model.ensembles[1].n_neurons == 8);
    CHECK(model.ensembles[2].name == "saved.cells");
    CHECK(model.ensembles[2].n_neurons == 3);
    CHECK(model.ensembles[2].radius == 2);
    CHECK(model.ensembles[2].seed == derived_seed(derived_seed(0, "saved"), "cells"));
    CHECK(*model.ensembles[2].intercepts.array == Array::vector({-0.5, 0, 0.5}));
    CHECK(model.connections[0].synapse == nullptr);
    CHECK(model.dt == 0.001);
    CHECK(model.inputs.size() == 3);
    CHECK_THAT(model.inputs[1].text, Contains("cells"));
}

TEST_CASE("for varies the alphabetically last variable fastest, and shares what does not change") {
    const Description model =
        read(R"('nodes': {'n_{j}_{i}': {'for': {'j': [0, 1], 'i': 'range(2)'}, 'output': 't * i'}})");
    CHECK(model.nodes[1].name == "n_1_0");
    CHECK(model.nodes[2].program == model.nodes[3].program);
    CHECK(model.nodes[3].program->evaluate({}, 5)[0].values[0] == 5);
    CHECK(model.nodes[1].program != model.nodes[2].program);
}

TEST_CASE("Slices stay compact, and rules know their inputs") {
    const Description model = read(some_members + R"('connections': [
        {'for': {'i': [0, 1]}, 'pre': 'u[i]', 'post': 'learn.learning_rule.0[i]'},
        {'pre': 'a.neurons[::-3]', 'post': 'b[[0, -1, 0, 1]]'},
        {'name': 'learn', 'pre': 'a.neurons', 'post': 'b.neurons', 'transform': 'zeros(6, 10)', 'delay': 0.0025,
         'learning_rule_type': ['PES', 'Oja']}],
        'probes': {'p': {'target': 'learn.learning_rule.1', 'attr': 'pre_filtered'}})");
    CHECK(model.connections[1].post.kind == End::Kind::rule);
    CHECK(model.connections[1].post.slice.start == 1);
    const Connection& sliced = model.connections[2];
    CHECK(sliced.pre.slice.step == -3);
    CHECK(sliced.pre.slice[3] == 0);
    CHECK(*sliced.post.slice.indices == std::vector<std::size_t>{0, 2, 0, 1});
    CHECK(model.connections[3].rules[0].size_in == 3);
    CHECK(model.connections[3].rules[1].size_in == 0);
    CHECK(model.connections[3].delay_steps == 2);
    CHECK(model.probes[0].target.slice.count == 10);
}

TEST_CASE("Nodes and neurons take equations") {
    const Description model = read(R"('parameters': {'k': 3},
        'nodes': {'n': {'size_in': 1, 'state': {'p': [1]}, 'step': ['p += x'], 'output': '2 * p'}},
        'types': {'Own': {'kind': 'neuron', 'parameters': {'g': 1}, 'state': {'v': 0}, 'step': ['v += g * J'],
                          'output': 'k * v'}},
        'ensembles': {'a': {'n_neurons': 2, 'dimensions': 1, 'neuron_type': {'type': 'own', 'g': [1, 2]}}})");
    CHECK(model.nodes[0].program->evaluate({Array::vector({4}), Array::vector({1})})[0].values[0] == 10);
    const types::Equations& equations = *model.ensembles[0].neuron_type->equations;
    CHECK(*equations.parameters[0].values == Array::vector({1, 2}));
    CHECK(equations.step->evaluate({Array::scalar(2), Array::scalar(1), Array::scalar(5)})[0].values[0] == 33);
}

TEST_CASE("Settings replace parameters and fields") {
    const std::string members =
        some_members + "'parameters': {'n': 1}, 'connections': [{'name': 'c', 'pre': 'u', 'post': 'a'}]";
    const Description model = read(members, {{"n", "15//2"},
                                             {"ensembles.b.n_neurons", "n"},
                                             {"ensembles.rates.neuron_type.tau_rc", "0.05"},
                                             {"connections.c.synapse", "null"},
                                             {"connections.0.transform", "[n, 1]"},
                                             {"defaults.ensemble.radius", "2"}});
    CHECK(model.ensembles[1].n_neurons == 7);
    CHECK(model.ensembles[1].radius == 2);
    CHECK(model.ensembles[3].neuron_type->number("tau_rc") == 0.05);
    CHECK(model.connections[0].synapse == nullptr);
    CHECK(*model.connections[0].transform.values.array == Array::vector({7, 1}));
    CHECK(Document("again.json", model.json).read().json == model.json);
    check_one_problem(members, "no parameter or key \"m\"", {{"m", "1"}});
    check_one_problem(members, "parameters has no \"m\"", {{"parameters.m", "1"}});
    check_one_problem(members, "ensembles has no \"c\"", {{"ensembles.c.radius", "1"}});
    check_one_problem(members, "did you mean 'radius'", {{"ensembles.a.radus", "1"}});
    check_one_problem(members, "no position 1", {{"connections.1.synapse", "1"}});
}

TEST_CASE("A bad connection gives one message") {
    const auto [connection, words] = GENERATE(table<std::string, std::string>({
        {"'pre': 'a', 'post': 'b'", "connections[a -> b] does not fit: pre gives 2 values and post takes 3"},
        {"'pre': 'a', 'post': 'b', 'transform': 'ones(2, 3)'", "must be a 3 x 2 matrix"},
        {"'pre': 'a', 'post': 'u'", "takes no input"},
        {"'pre': 'a', 'pots': 'b'", "did you mean 'post'"},
        {"'pre': 'a[5:]', 'post': 'b'", "selects nothing"},
        {"'pre': 'a[2]', 'post': 'b'", "a has size 2"},
        {"'pre': 'exact.neurons', 'post': 'b'", "Direct"},
        {"'pre': 'sum', 'post': 'a', 'function': 'x'", "only passes its input on"},
        {"'pre': 'a', 'post': 'a', 'function': [[1, 2]]", "needs \"eval_points\""},
        {"'pre': 'a[[0, 0]]', 'post': 'a', 'transform': 'eye(2)'", "repeated index"},
        {"'pre': 'a', 'post': 'a', 'transform': '0 / 0'", "must be finite"},
        {"'pre': 'a', 'post': 'a', 'transform': {'type': 'Sparse', 'fan_in': 1}", "cannot follow decoders"},
        {"'pre': 'u', 'post': 'a', 'transform': {'type': 'Sparse', 'indices': [[0, 2]]}", "outside of its 2 x 2"},
        {"'pre': 'a', 'post': 'a', 'solver': {'type': 'Nnls', 'weights': true}", "a number or a matrix"},
        {"'pre': 'u', 'post': 'a', 'learning_rule_type': 'PES'", "is PES, which learns from the activities"},
        {"'pre': 'a', 'post': 'a', 'learning_rule_type': 'Oja'", "every pair of neurons"},
        {"'pre': 'a', 'post': 'sum', 'learning_rule_type': 'Voja'", "encoders of post"},
        {"'name': 'c', 'pre': 'a', 'post': 'c.learning_rule', 'learning_rule_type': 'PES'", "its own learning rule"},
        {"'pre': 'a', 'post': 'a', 'delay': 1e12", "of memory"},
        {"'for': {'i': 'range(1000)'}, 'pre': 'a', 'post': 'a', 'synapse': '-1 - i'", "at least 0"},
    }));
    check_one_problem(some_members + "'connections': [{" + connection + "}]", words);
}

TEST_CASE("The vectors of a neuron type need a value for each neuron") {
    const std::string neuron = GENERATE(as<std::string>{}, "{'type': 'LIF', 'initial_state': {'voltage': [0, 1]}}",
                                        "{'type': 'Own', 'k': [1, 2]}",
                                        "{'type': 'RegularSpiking', 'base_type': {'type': 'Own', 'k': [1, 2]}}");
    check_one_problem(
        "'types': {'Own': {'kind': 'neuron', 'parameters': {'k': 1}, 'output': 'k * J'}}, "
        "'ensembles': {'a': {'n_neurons': 3, 'dimensions': 1, 'neuron_type': " +
            neuron + "}}",
        "has 2 values, but the ensemble has 3 neurons");
}

TEST_CASE("An ensemble without evaluation points is refused only where it is decoded") {
    const std::string members = "'ensembles': {'a': {'n_neurons': 5, 'dimensions': 1, 'n_eval_points': 0}}, ";
    check_one_problem(members + "'probes': {'spikes': {'target': 'a.neurons'}, 'value': {'target': 'a'}}",
                      "probes.value needs decoders of a, whose n_eval_points is 0");
}

TEST_CASE("A bad probe gives one message") {
    const auto [probe, words] = GENERATE(table<std::string, std::string>({
        {"'target': 'a.neurons', 'attr': 'voltge'", "did you mean 'voltage'"},
        {"'target': 'a', 'events': true", "needs the output of neurons"},
        {"'target': 'rates.neurons', 'events': true", "LIFRate neurons give rates"},
        {"'target': 'a.neurons', 'events': true, 'synapse': 0.1", "cannot go with"},
        {"'target': 'a', 'every': 0.1", "needs \"reduce\""},
        {"'target': 'c'", "has a delay"},
        {"'target': 'c', 'attr': 'weights'", "neither a transform nor decoders"},
    }));
    check_one_problem(some_members + "'connections': [{'name': 'c', 'pre': 'u', 'post': 'a', 'delay': 0.1}]," +
                          "'probes': {'p': {" + probe + "}}",
                      words);
}

TEST_CASE("One mistake gives one message, whatever depends on it") {
    const auto [members, words] = GENERATE(table<std::string, std::string>({
        {"'parameters': {'p': 'q', 'q': 'p + 1'}, 'nodes': {'a': {'output': 'p'}}", "p -> q -> p"},
        {"'nodse': {'a': {'output': 1}}", "did you mean 'nodes'"},
        {"'ensembles': {'a': {'n_neuron': 5, 'dimensions': 1}}", "did you mean 'n_neurons'"},
        {"'defaults': {'ensemble': {'n_neurons': 2.5}}, 'ensembles': {'a': {'dimensions': 1}}", "whole number"},
        {"'ensembles': {'a': {'n_neurons': 1e12, 'dimensions': 1}}", "ensembles.a needs about"},
        {"'ensembles': {'a': {'n_neurons': 5, 'dimensions': 1, 'gain': 1}}", "no \"bias\""},
        {"'nodes': {'a{i}': {'for': {'i': 'range(1e9)'}, 'output': 1}}", "20 million"},
        {"'networks': {'n{i}': {'for': {'i': 'range(9000)'}, 'nodes': {'a{j}': {'for': {'j': 'range(9000)'}}}}}",
         "20 million"},
        {"'nodes': {'a': {'for': {'i': [0, 1]}, 'output': 1}}", "earlier turn"},
        {"'nodes': {'a': {'output': 1, 'size_in': 1}}", "takes no input"},
        {"'networks': {'n': {'file': 'includes_itself.json'}}, 'nodes': {'a': {'output': 1}}",
         "includes a file in itself"},
        {"'networks': {'a': {'file': 'part.json', 'parameters': {'sise': 1}}}", "did you mean 'size'"},
        {"'types': {'T': {'kind': 'neuron', 'parameters': {'p': 'T'}, 'output': 'p'}},"
         "'ensembles': {'a': {'n_neurons': 5, 'dimensions': 1, 'neuron_type': 'T'}}",
         "uses itself"},
        {"'nodes': {'u': {'output': 1}}, 'connections': [{'pre': 'u', 'post': 'a'}]", "has no \"a\""},
        {"'version': 2, 'novelty': 1", "newer nefsim"},
    }));
    check_one_problem(members + ", 'probes': {'p': {'target': 'a'}}", words);
}

TEST_CASE("Separate mistakes are reported together") {
    CHECK(problems(R"('duration': -1, 'nodes': {'u': {'output': 'sin('}},
        'ensembles': {'a': {'n_neurons': 5, 'dimensions': 1, 'radius': 0, 'encoder': 1}},
        'connections': [{'pre': 'a', 'post': 'a[1]'}, {'pre': 'u', 'post': 'b'}])")
              .size() == 6);
}

TEST_CASE("`subject` and `trial` are known unless the model hides them") {
    const auto read_as = [](std::string members) {
        std::ranges::replace(members, '\'', '"');
        return Document("model.json", "{" + members + "}").read({.subject = 3, .trial = 5});
    };
    const Description plain = read_as("'parameters': {'k': 'trial'}, 'nodes': {'u': {'output': '[subject, k]'}}");
    CHECK(plain.nodes[0].constant->values == std::vector<double>{3, 5});
    CHECK(plain.uses_trial);
    const Description own = read_as("'parameters': {'trial': 9, 'k': 'subject'}, 'nodes': {'u': {'output': 'trial'}}");
    CHECK(own.nodes[0].constant->values[0] == 9);
    CHECK_FALSE(own.uses_trial);
    CHECK(read("'nodes': {'u': {'output': '1 + subject + trial'}}").nodes[0].constant->values[0] == 1);
}

TEST_CASE("A parameter is used if a member depends on it") {
    const std::string model =
        R"('parameters': {'a': 1, 'b': '2 * a', 'c': 3, 'd': 'c', 'steps': 5}, 'duration': 'steps * dt',
        'nodes': {'u': {'output': 'b * t'}}, 'networks': {'net': {'parameters': {'own': 'c'}}})";
    CHECK(read(model, {{"a", "2"}, {"steps", "7"}}).warnings.empty());
    CHECK(read("", {{"dt", "0.1"}}).warnings.empty());
    const std::vector<Problem> warnings = read(model, {{"c", "2"}, {"networks.net.parameters.own", "7"}}).warnings;
    REQUIRE(warnings.size() == 2);
    CHECK_THAT(warnings[0].message, Contains("networks.net.parameters.own is not used"));
    CHECK_THAT(to_text(warnings[1]), Contains("--set c") && Contains("parameters.c is not used"));
}

TEST_CASE("A probe has a label for each value") {
    const std::string start = some_members + "'probes': {'p': {'target': 'a', ";
    const Probe probe = read(start + "'labels': ['x', 'y {z}'], 'unit': 'm/s'}}").probes[0];
    CHECK(probe.labels == std::vector<std::string>{"x", "y {z}"});
    CHECK(probe.unit == "m/s");
    check_one_problem(start + "'labels': ['x']}}", "probes.p.labels has 1 name, but the probe records 2 values");
    check_one_problem(start + "'labels': ['x', 'x']}}", "has \"x\" twice");
    check_one_problem(start + "'labels': [1, 2]}}", "a list of names in double quotes");
    check_one_problem(start + "'unit': 'a\\nb'}}", "a control character");
}
