#include <catch2/catch.hpp>

#include "ir/digest.hpp"
#include "ir/order.hpp"
#include "ir/print.hpp"
#include "ir/spikes.hpp"
#include "ir/terms.hpp"
#include "ir/verify.hpp"
#include "passes/sketch.hpp"

using namespace nefsim;
using namespace nefsim::testing;
using Terms = std::vector<ir::Term>;

TEST_CASE("Normalizing adds equal terms, joins runs and sorts by target") {
    ir::Input input{4, {{7, 3, 2, 1, 2}, {7, 1, 0, 2, 1}, {7, 1, 0, 2, 1}, {7, 4, 3, 1, 2, true}, {5, 0, 1, 0}}};
    ir::normalize(input);
    CHECK(input.terms == Terms{{7, 1, 0, 3, 2}, {7, 4, 3, 1, 2, true}});
}

TEST_CASE("Substitution composes ranges, weights and delays") {
    const ir::Input definition{6, {{1, 0, 0, 6, 2}, {2, 5, 1, 1, 3}, {3, 0, 3, 3, 1, true}}};
    const ir::Input reader{3, {{9, 2, 1, 2, 10}, {4, 0, 0, 1}}};
    CHECK(ir::substitute(reader, 9, definition).terms == Terms{{4, 0, 0, 1}, {1, 2, 1, 2, 20}, {3, 0, 2, 1, 10, true}});
}

TEST_CASE("A long definition gives each reader its own element") {
    constexpr std::uint32_t size = 100000;
    ir::Input input = ir::Input::whole(size, size);
    for (std::uint32_t i = 0; i < size; ++i) input.terms.push_back({i, 0, i, 1});
    const ir::Definition definition(input);
    std::uint32_t right = 0;
    for (std::uint32_t i = 0; i < size; i += 5) {
        const ir::Input result = ir::substitute({1, {{size + 1, i, 0, 1}}}, size + 1, definition);
        right += result.terms == Terms{{i, 0, 0, 1}, {size, i, 0, 1}} ? 1 : 0;
    }
    CHECK(right == size / 5);
}

TEST_CASE("The step order follows undelayed reads, and otherwise the order of the operators") {
    Sketch s;
    const auto first = s.source(1);
    const auto second = s.sum(first);
    const auto third = s.source(1);
    const auto fourth = s.sum(second);
    auto& input = s.graph.operators[1].as<ir::Sum>()->input;
    input = input + Sketch::delayed(fourth);
    CHECK(ir::step_order(s.graph) == std::vector<ir::OperatorId>{0, 1, 2, 3});
    input = input + third;
    CHECK(ir::step_order(s.graph) == std::vector<ir::OperatorId>{0, 2, 1, 3});
}

TEST_CASE("The step order of a very long chain needs no stack") {
    Sketch s;
    ir::Input end = s.source(1);
    for (int i = 0; i < 200000; ++i) end = s.sum(end);
    std::ranges::reverse(s.graph.operators);
    CHECK(ir::step_order(s.graph).front() == 200000);
}

TEST_CASE("The verifier names each broken contract") {
    Sketch s;
    const auto constant = s.constant(3);
    const auto output = s.product(2, constant);
    CHECK_NOTHROW(ir::verify(s.graph));
    auto& product = s.last<ir::MatrixProduct>();
    ir::Term& term = product.input.terms[0];
    std::string problem;
    SECTION("delay") {
        term.delayed = true;
        problem = "reads a Constant with a delay";
    }
    SECTION("source range") {
        term.from = 1;
        problem = "reads beyond a signal";
    }
    SECTION("target range") {
        term.to = 1;
        problem = "has a term beyond its input";
    }
    SECTION("no writer") {
        term.signal = s.graph.add_signal(3);
        problem = "reads a signal without a writer";
    }
    SECTION("two writers") {
        product.output = term.signal;
        problem = "writes a signal that already has a writer";
    }
    SECTION("shape") {
        product.weights = s.array({4, 3});
        problem = "has an output of the wrong size";
    }
    SECTION("type read") {
        s.graph.set_type(s.sum(output).terms[0].signal, ir::Type::scratch);
        s.last<ir::MatrixProduct>().input.terms[0] = {2, 0, 0, 2, 1, true};
        problem = "reads a signal of the wrong type";
    }
    SECTION("type written") {
        s.graph.set_type(product.output, ir::Type::spikes, 1000);
        problem = "has an output of the wrong type";
    }
    SECTION("parts") {
        s.graph.signals[product.output].parts = 2;
        problem = "has an output of the wrong size";
    }
    SECTION("cycle") {
        term = output.terms[0];
        problem = "is on a cycle without a delay";
    }
    CHECK_THROWS_WITH(ir::verify(s.graph), Catch::StartsWith("operator 1 (MatrixProduct") && Catch::EndsWith(problem));
}

TEST_CASE("A graph prints as a line for each operator") {
    Sketch s;
    const auto u = s.source(3);
    auto filtered = s.synapse(Sketch::slice(u, 1, 2));
    filtered.terms[0].weight = 0.5;
    s.product(4, Sketch::join(filtered, Sketch::slice(u, 0, 1)));
    s.probe(u);
    s.graph.members[0].name = "bell\a";
    CHECK(ir::to_text(s.graph, 3) ==
          "s0[3] = PeriodicTable(rows 5 x 3)  # node bell\\x07\n"
          "s1[2] = Filter(dynamics FirstOrder(rate 0.2), input s0[1:3])  # node n1\n"
          "s2[4] = MatrixProduct(weights 4 x 3, input 0.5 * delayed s1 into [0:2] + s0[0] into [2])  # node n2\n"
          "and 1 more\n");
}

TEST_CASE("Spikes of one size stay spikes through sums and delays") {
    Sketch s;
    const auto spikes = s.neurons(4, s.source(1));
    auto doubled = spikes;
    doubled.terms[0].weight = -2;
    const std::vector inputs{s.filter(s.sum(doubled + doubled), ir::DelayLine{2}), s.sum(spikes + doubled),
                             s.sum(spikes + s.source(4)), s.synapse(spikes)};
    ir::mark_spikes(s.graph);
    ir::verify(s.graph);
    std::vector<double> units;
    for (const ir::Input& input : inputs) units.push_back(ir::spike_unit(s.graph, input));
    CHECK(units == std::vector<double>{2000, 0, 0, 0});
}

TEST_CASE("An operator's digest covers its fields, but not its output") {
    Sketch s;
    const auto u = s.source(2);
    const auto digest = [&](const ir::Input& input, ir::Dynamics dynamics) {
        s.filter(input, std::move(dynamics));
        return ir::digest_but_for_weights(s.graph.operators.back());
    };
    const Digest usual = digest(u, ir::MovingSum{{1, 2}});
    CHECK(digest(u, ir::MovingSum{{1, 2}}) == usual);
    CHECK(digest(u, ir::MovingSum{{1, 3}}) != usual);
    CHECK(digest(Sketch::delayed(u), ir::MovingSum{{1, 2}}) != usual);
}
