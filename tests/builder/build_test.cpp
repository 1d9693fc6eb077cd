#include "builder/build.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <filesystem>
#include <numeric>

#include "ir/verify.hpp"
#include "model/reader.hpp"
#include "numerics/linear_algebra.hpp"
#include "support/cache.hpp"
#include "support/files.hpp"

using namespace nefsim;
using Catch::Contains;
using Numbers = std::vector<double>;

namespace {

model::Description read(const std::string& members) {
    return model::Document("test.json", "{" + members + "}").read({});
}

builder::Built build(const std::string& members, const builder::Options& options = {}) {
    builder::Built built = builder::build(read(members), options);
    ir::verify(built.graph);
    return built;
}

template <class Kind>
std::vector<Kind> all(const builder::Built& built) {
    std::vector<Kind> found;
    for (const ir::Operator& op : built.graph.operators) {
        if (const Kind* kind = op.as<Kind>()) found.push_back(*kind);
    }
    return found;
}

const Array& saved(const builder::Built& built, const std::vector<std::string>& path) {
    const auto found = std::ranges::find(built.saved, path, &builder::SavedArray::path);
    REQUIRE(found != built.saved.end());
    return *found->values;
}

auto near(const Numbers& expected) { return Catch::Approx(expected).epsilon(1e-8).margin(1e-13); }

/// Every matrix of the graph, in order.
std::vector<Array> matrices(const builder::Built& built) {
    std::vector<Array> found;
    for (const auto& product : all<ir::MatrixProduct>(built)) found.push_back(*product.weights);
    for (const auto& neurons : all<ir::Neurons>(built)) found.insert(found.end(), {*neurons.encoders, *neurons.bias});
    return found;
}

const std::string two_ensembles = R"(
    "ensembles": {"a": {"n_neurons": 4, "dimensions": 1, "seed": 7}, "b": {"n_neurons": 2, "dimensions": 1, "seed": 8}},
    "nodes": {"out": {"size_in": 1}},)";

}  // namespace

TEST_CASE("a seed gives the neurons and weights that Nengo 4.1 gives") {
    const auto built = build(two_ensembles + R"("connections": [
        {"name": "square", "pre": "a", "post": "out", "function": "x ** 2"},
        {"name": "drawn", "pre": "a", "post": "out", "seed": 3, "solver": "LstsqNoise",
         "eval_points": {"type": "Uniform", "low": -0.5, "high": 0.5},
         "transform": {"type": "Gaussian", "mean": 0, "std": 1}},
        {"name": "whole", "pre": "a", "post": "b", "transform": 2, "solver": {"type": "NnlsL2", "weights": true}}])",
                             {.save_build = true});
    CHECK(built.neurons == 6);
    CHECK_THAT(saved(built, {"ensembles", "a", "gain"}).values,
               near({16.3038508297, 9.2515412354, 22.5709314468, 22.9724940686}));
    CHECK_THAT(saved(built, {"ensembles", "a", "bias"}).values,
               near({5.58250620468, 9.57755758757, 17.0939502364, 9.39723780004}));
    CHECK(saved(built, {"ensembles", "a", "eval_points"}).shape == Shape{750, 1});
    CHECK_THAT(saved(built, {"connections", "square", "weights"}).values,
               near({0.0015961731211, 0.00152288661872, -0.000490616587737, -0.000748352821238}));
    CHECK_THAT(saved(built, {"connections", "drawn", "weights"}).values,
               near({-0.000466102608788, 0.00023709912891, 0.00029385732086, -0.000366260102121}));
    CHECK_THAT(saved(built, {"connections", "whole", "weights"}).values,
               near({0, 0, 0.0207475511592, 0, 0.0635917347155, 0, 0, 0}));
}

TEST_CASE("equal decoders are solved once") {
    const auto built = build(two_ensembles + R"(
        "connections": [{"pre": "a", "post": "b", "transform": 3}, {"pre": "a[0]", "post": "out", "function": "x"}],
        "probes": {"p": {"target": "a"}})");
    CHECK(built.decoders_solved == 1);
    const auto products = all<ir::MatrixProduct>(built);
    REQUIRE(products.size() == 3);
    CHECK(products[0].weights.values == products[1].weights.values);
    CHECK(products[0].weights.values == products[2].weights.values);
}

TEST_CASE("the cache holds each ensemble under its content") {
    const std::string folder = temporary_name((std::filesystem::temp_directory_path() / "nefsim-test").string());
    const Cache cache(folder, 1 << 30);
    const auto model = [](const std::string& radius, const std::string& function) {
        return R"("ensembles": {"a": {"n_neurons": 20, "dimensions": 2},
                                "b": {"n_neurons": 30, "dimensions": 2, "radius": )" +
               radius + R"(}},
            "connections": [{"pre": "b", "post": "a"},
                            {"pre": "a", "post": "b", "solver": "LstsqNoise", "function": ")" +
               function + R"(", "transform": {"type": "Gaussian", "mean": 0, "std": 1}}])";
    };
    const auto cold = build(model("1", "x"), {.cache = &cache});
    const auto warm = build(model("1", "x"), {.cache = &cache});
    CHECK((cold.decoders_solved == 2 && cold.decoders_cached == 0));
    CHECK((warm.decoders_solved == 0 && warm.decoders_cached == 2));
    CHECK(matrices(warm) == matrices(cold));
    for (const std::string& edited : {model("2", "x"), model("1", "x ** 2")}) {
        const auto built = build(edited, {.cache = &cache});
        CHECK((built.decoders_solved == 1 && built.decoders_cached == 1));
        CHECK(matrices(built) == matrices(build(edited)));
    }
    std::filesystem::remove_all(folder);
}

TEST_CASE("slices and diagonals become runs of terms") {
    const auto built = build(R"(
        "nodes": {"u": {"output": [1, 2, 3, 4]}, "out": {"size_in": 4}},
        "connections": [{"pre": "u[[1, 2, 0]]", "post": "out[1:]", "transform": [5, 5, 7], "synapse": null}])");
    const ir::SignalId u = all<ir::Constant>(built).at(0).output;
    CHECK(all<ir::Sum>(built).at(0).input == ir::Input{4, {{u, 1, 1, 2, 5}, {u, 0, 3, 1, 7}}});
}

TEST_CASE("a delay adds to the step that a synapse takes") {
    const auto line_steps = [](const std::string& fields) {
        const auto built = build(R"("nodes": {"u": {"output": 1}, "out": {"size_in": 1}},
                                    "connections": [{"pre": "u", "post": "out", )" +
                                 fields + "}]");
        CHECK(all<ir::Sum>(built).back().input.terms.at(0).delayed);
        const auto filters = all<ir::Filter>(built);
        return filters.empty() ? 0 : std::get<ir::DelayLine>(filters.back().dynamics).steps;
    };
    CHECK(line_steps(R"("delay": 0.005)") == 5);
    CHECK(line_steps(R"("delay": 0.005, "synapse": null)") == 4);
    CHECK(line_steps(R"("delay": 0.001, "synapse": null)") == 0);
}

TEST_CASE("full weights stay factored unless the matrix is needed") {
    const std::string model = two_ensembles + R"(
        "connections": [{"name": "c", "pre": "a", "post": "b", "solver": {"type": "LstsqL2", "weights": true}}],)";
    const auto factored = build(model + R"("probes": {"p": {"target": "b", "attr": "input"}})");
    CHECK(all<ir::MatrixProduct>(factored).at(0).weights->shape == Shape{1, 4});
    CHECK(all<ir::Neurons>(factored).at(1).current.terms.empty());
    CHECK(std::ranges::all_of(all<ir::Sum>(factored), [](const ir::Sum& sum) { return sum.input.terms.empty(); }));

    const auto probed = build(model + R"("probes": {"p": {"target": "c", "attr": "weights"}})");
    CHECK(all<ir::MatrixProduct>(probed).at(0).weights->shape == Shape{2, 4});
    CHECK(all<ir::Neurons>(probed).at(1).vector.terms.empty());
}

TEST_CASE("a pass-through node may feed other slices of itself") {
    const auto through_ensemble_into = [](const std::string& post) {
        return R"("nodes": {"bus": {"size_in": 2}}, "ensembles": {"a": {"n_neurons": 5, "dimensions": 1}},
                  "connections": [{"pre": "bus[0]", "post": "a", "synapse": null},
                                  {"pre": "a", "synapse": null, "post": ")" +
               post + R"("}])";
    };
    CHECK_NOTHROW(build(through_ensemble_into("bus[1]")));
    CHECK_THROWS_WITH(build(through_ensemble_into("bus[0]")),
                      Contains("bus -> a -> bus form a cycle without a synapse"));
}

TEST_CASE("learned matrices can be frozen") {
    const std::string model =
        two_ensembles + R"("connections": [{"name": "c", "pre": "a", "post": "out", "learning_rule_type": "PES"}])";
    const auto learning = build(model);
    CHECK(all<ir::LearnedProduct>(learning).at(0).rules.size() == 1);
    CHECK(all<ir::LearnedProduct>(learning).at(0).present_weights == ir::no_signal);
    CHECK(all<ir::WeightChange>(learning).empty());
    CHECK_THAT(learning.warnings.at(0).message, Contains("PES") && Contains("gets no error"));

    const ir::LearnedProduct frozen = all<ir::LearnedProduct>(build(model, {.no_learning = true})).at(0);
    CHECK(frozen.rules.empty());
    CHECK(frozen.saved_as == "connections/c");
}

TEST_CASE("sparse matrices have the entries asked for") {
    const auto sparse = [](const std::string& fields) {
        return all<ir::SparseProduct>(build(R"("nodes": {"u": {"size_in": 1000}, "out": {"size_in": 600}},
            "connections": [{"pre": "u", "post": "out", "transform": {"type": "Sparse", )" +
                                            fields + "}}]"))
            .at(0)
            .weights;
    };
    const ir::Weights given = sparse(R"("indices": [[2, 5], [0, 9], [2, 5]], "init": [1, 2, 3])");
    CHECK(std::vector(given.pattern->row_starts.begin(), given.pattern->row_starts.begin() + 4) ==
          std::vector<std::uint64_t>{0, 1, 1, 3});
    CHECK(given.pattern->columns == std::vector<std::uint32_t>{9, 5, 5});
    CHECK(given->values == Numbers{2, 1, 3});

    const ir::Weights fixed = sparse(R"("fan_in": 500, "init": {"type": "Uniform", "low": 1, "high": 3})");
    REQUIRE(fixed->values.size() == 300000);
    CHECK(std::accumulate(fixed->values.begin(), fixed->values.end(), 0.0) / 3e5 == Approx(2).margin(0.01));
    CHECK(std::accumulate(fixed.pattern->columns.begin(), fixed.pattern->columns.end(), 0.0) / 3e5 ==
          Approx(499.5).margin(4));

    CHECK(static_cast<double>(sparse(R"("probability": 0.6)").size()) == Approx(360000).margin(2500));
    CHECK(sparse(R"("probability": 1)").size() == 600000);
}

TEST_CASE("build errors name the member") {
    CHECK_THROWS_WITH(
        build(R"("defaults": {"ensemble": {"max_rates": 600}},
        "ensembles": {"a": {"n_neurons": 3, "dimensions": 1}, "b": {"n_neurons": 3, "dimensions": 1}})"),
        Contains("test.json:2:") && Contains("ensembles.a.max_rates") && Contains("ensembles.b.max_rates"));
    CHECK_THROWS_WITH(build(R"("ensembles": {"a": {"n_neurons": 3, "dimensions": 1, "gain": 1, "bias": -5}},
                               "probes": {"p": {"target": "a"}})"),
                      Contains("no neuron of the ensemble a fires"));
    CHECK_THROWS_WITH(
        build(two_ensembles + R"json("connections": [{"pre": "a", "post": "b", "function": "sqrt(x)"}])json"),
        Contains("from a to b") && Contains("gives NaN at x = [-"));
    CHECK_THROWS_WITH(build(R"("networks": {"n": {"type": "EnsembleArray", "n_neurons": 3, "n_ensembles": 2,
                                                 "intercepts": [0, 0.5]}})"),
                      Contains("intercepts") && Contains("2 values"));
}

TEST_CASE("the transforms of CircularConvolution convolve") {
    const Array a{{4, 1}, {1, 2, 3, 4}};
    const Array b{{4, 1}, {0, 1, 0, 0.5}};
    const auto convolved = [&](const std::string& invert_b) {
        const model::Description description = read(R"("networks": {"n": {
            "type": "CircularConvolution", "n_neurons": 2, "dimensions": 4, "invert_b": )" +
                                                    invert_b + "}}");
        std::vector<ArrayPtr> transforms;
        for (const model::Connection& connection : description.connections) {
            const ArrayPtr& transform = connection.transform.values.array;
            if (transform && transform->rank() == 2) transforms.push_back(transform);
        }
        Array products = numerics::multiply(*transforms.at(0), a);
        const Array of_b = numerics::multiply(*transforms.at(1), b);
        for (std::size_t i = 0; i < products.size(); ++i) products.values[i] *= of_b.values[i];
        return numerics::multiply(*transforms.at(2), products).values;
    };
    CHECK_THAT(convolved("false"), near({5, 2.5, 4, 3.5}));
    CHECK_THAT(convolved("true"), near({4, 3.5, 5, 2.5}));
}

TEST_CASE("every output of a nucleus in the basal ganglia has decoders of one sign") {
    const auto built = build(R"("networks": {"n": {"type": "BasalGanglia", "dimensions": 1}},
                                "probes": {"p": {"target": "n.gpi.output"}})");
    CHECK(built.decoders_solved == 6);
    for (const auto& product : all<ir::MatrixProduct>(built)) CHECK(std::ranges::min(product.weights->values) >= 0);
}

TEST_CASE("the ensembles of a prebuilt network are seeded by name and take the defaults that it leaves open") {
    const model::Description description = read(R"("seed": 4,
        "defaults": {"ensemble": {"radius": 9, "n_eval_points": 77}},
        "networks": {"n": {"type": "Product", "n_neurons": 11, "dimensions": 2}})");
    REQUIRE(description.ensembles.size() == 4);
    const model::Ensemble& last = description.ensembles.back();
    CHECK(last.name == "n.sq2.1");
    CHECK(last.seed == model::derived_seed(model::derived_seed(model::derived_seed(4, "n"), "sq2"), "1"));
    CHECK(last.n_neurons == 5);
    CHECK(last.radius == Approx(std::sqrt(2)));
    CHECK(last.n_eval_points == 77U);
}
