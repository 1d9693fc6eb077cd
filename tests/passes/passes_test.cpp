#include "passes/passes.hpp"

#include <catch2/catch.hpp>

#include "interpreter.hpp"
#include "ir/print.hpp"
#include "ir/verify.hpp"
#include "ir/visit.hpp"
#include "sketch.hpp"

using namespace nefsim;
using namespace nefsim::testing;

namespace {

/// Optimizes, and checks that the graph is still sound and its probes see the same.
std::vector<passes::PassReport> optimize(Sketch& sketch) {
    ir::verify(sketch.graph);
    const Traces before = Interpreter(sketch.graph).run(8);
    auto reports = passes::optimize(sketch.graph);
    ir::verify(sketch.graph);
    CHECK(difference(before, Interpreter(sketch.graph).run(8)) < 1e-11);
    return reports;
}

/// The number of operators on the longest chain of undelayed reads.
std::size_t phases(const ir::Graph& graph) {
    std::vector<std::size_t> depths(graph.signals.size());
    for (const ir::OperatorId id : ir::step_order(graph)) {
        std::size_t depth = 0;
        ir::for_each_term(graph.operators[id], [&](const ir::Term& term) {
            if (!term.delayed) depth = std::max(depth, depths[term.signal]);
        });
        ir::for_each_output(graph.operators[id], [&](ir::SignalId signal) { depths[signal] = depth + 1; });
    }
    return std::ranges::max(depths);
}

/// An array of ensembles between two pass-throughs.
ir::Input ensemble_array(Sketch& s, const ir::Input& input, std::uint32_t dimensions) {
    const ir::Input port = s.sum(input);
    ir::Input joined;
    for (std::uint32_t from = 0; from < input.size; from += dimensions) {
        joined = Sketch::join(joined, s.product(dimensions, s.neurons(20, Sketch::slice(port, from, dimensions))));
    }
    return s.sum(joined);
}

/// Operators of all the kinds that the passes rewrite, wired at random, with loops.
class RandomGraph : public Sketch {
public:
    explicit RandomGraph(unsigned seed) : Sketch(seed), signals_{source(size()), constant(size())} {
        for (std::uint32_t left = 5 + below(25); left > 0; --left) grow();
        for (ir::Operator& op : graph.operators) {
            if (below(8) == 0) ir::for_each_input(op, [&](ir::Input& input) { add_term(input, true); });
        }
        probe(signals_.back());
        for (std::uint32_t left = below(4); left > 0; --left) probe(mixture(size()));
    }

private:
    std::uint32_t size() { return std::array{1U, 2U, 3U, 6U, 12U, 12U, 30U, 70U}[below(8)]; }

    const ir::Input& recent() { return signals_[signals_.size() - 1 - below(below(signals_.size()) + 1)]; }

    void add_term(ir::Input& input, bool is_delayed) {
        if (input.size == 0) return;
        const ir::Input& from = recent();
        const ir::SignalId signal = from.terms[0].signal;
        if (is_delayed && graph.operators[ir::writers(graph)[signal]].as<ir::Constant>()) return;
        const std::uint32_t most = std::min(from.size, input.size);
        const std::uint32_t count = below(2) == 0 ? most : 1 + below(most);
        input.terms.push_back({signal, below(from.size - count + 1), below(input.size - count + 1), count,
                               below(2) == 0    ? 1
                               : below(20) == 0 ? 0
                                                : number(),
                               is_delayed});
    }

    ir::Input mixture(std::uint32_t size) {
        ir::Input input{size, {}};
        for (std::uint32_t left = below(20) == 0 ? 20 : below(5); left > 0; --left) add_term(input, below(5) == 0);
        return input;
    }

    ir::Input operand() { return below(3) == 0 ? mixture(size()) : recent(); }

    ir::Dynamics dynamics() {
        switch (below(8)) {
            case 0: return ir::DelayLine{1 + below(2)};
            case 1: return ir::MovingSum{{0.5, 0.3, 0.2}};
            case 2: return ir::StateSpace{{-0.3}, {0.4}, {0.7}, 0.1};
            case 3: return ir::FirstOrder{0.5};
            default: return ir::FirstOrder{0.2};
        }
    }

    ir::Input connection(std::uint32_t rows) {
        ir::Input value = below(4) == 0 ? mixture(rows) : product(rows, operand());
        if (below(3) == 0) value = value + (below(2) == 0 ? sparse(rows, operand()) : product(rows, operand()));
        for (std::uint32_t left = below(3); left > 0; --left) {
            value = filter(value, dynamics());
            if (below(4) != 0) value = delayed(value);
        }
        return value;
    }

    ir::Input twice(const ir::Input& input) {
        const ArrayPtr weights = array({size(), input.size}, 1.0 / input.size);
        const ir::Input first = filter(product(weights, input), dynamics());
        signals_.push_back(first);
        return filter(product(below(2) == 0 ? weights : array(weights->shape), input), dynamics());
    }

    ir::Input ensemble() {
        const std::uint32_t count = size();
        const ir::Input gained = below(2) == 0 ? mixture(count) : connection(count);
        ir::Input activity = neurons(count, connection(size()), below(2));
        last<ir::Neurons>().gained = gained;
        last<ir::Neurons>().current = mixture(count);
        if (below(4) == 0) signals_.push_back(graph.whole(last<ir::Neurons>().total_current));
        return activity;
    }

    ir::Input any_operator() {
        const std::uint32_t rows = size();
        switch (below(9)) {
            case 0: return below(2) == 0 ? source(rows) : constant(rows);
            case 1: return sum(mixture(rows));
            case 2: return product(rows, operand());
            case 3: return filter(operand(), dynamics());
            case 4: return twice(operand());
            case 5: return product(rows, synapse(operand()));
            case 6: return ensemble();
            default: {
                const ir::Input first = connection(rows);
                return sum(first + connection(rows));
            }
        }
    }

    void grow() {
        signals_.push_back(any_operator());
        const ir::Term& added = signals_.back().terms[0];
        if (below(10) == 0) graph.signals[added.signal].initial = array({added.count});
    }

    std::vector<ir::Input> signals_;
};

}  // namespace

TEST_CASE("Random graphs give the same probe values, and every pass has its turn") {
    std::map<std::string, std::size_t> turns;
    for (unsigned seed = 0; seed < 500; ++seed) {
        CAPTURE(seed);
        RandomGraph sketch(seed);
        for (const auto& report : optimize(sketch)) turns[report.name] += report.summary == "nothing to do" ? 0 : 1;
    }
    turns.erase("split expressions");  // tests/cli/test_shapes.py has expressions
    turns.erase("merge deliveries");   // and tests/cli/test_spiking.py has spikes
    for (const auto& [name, count] : turns) {
        CAPTURE(name);
        CHECK(count > 0);
    }
}

TEST_CASE("What no probe depends on is dropped and named") {
    Sketch s;
    const auto u = s.source(2);
    s.neurons(10, u);
    s.probe(u);
    s.last<ir::Probe>().stored = GENERATE(false, true);
    const auto reports = optimize(s);
    CHECK(ir::count_kinds(s.graph) == "2 operators: 1 PeriodicTable, 1 Probe");
    CHECK(s.graph.signals.size() == 1);
    CHECK(reports[0].summary == "dropped 1 operator that nothing depends on");
    CHECK(reports[0].dropped == std::vector<std::string>{"node n1"});
}

TEST_CASE("Stops and saved learned matrices are roots") {
    Sketch s;
    s.probe(s.source(1));
    s.append(ir::Stop{s.source(1)});
    for (const char* path : {"connections/c", ""}) {
        s.append(ir::LearnedProduct{s.array({2, 3}), {}, s.source(3), path, s.graph.add_signal(2)});
    }
    passes::optimize(s.graph);
    CHECK(ir::count_kinds(s.graph) == "6 operators: 1 LearnedProduct, 3 PeriodicTable, 1 Probe, 1 Stop");
}

TEST_CASE("A model without probes keeps its work") {
    Sketch s;
    s.synapse(s.product(2, s.neurons(50, s.sum(s.source(2)))));
    const auto loop = s.synapse(s.source(1));
    s.last<ir::Filter>().input.terms.push_back(loop.terms[0]);
    CHECK(optimize(s)[0].dropped.empty());
    CHECK(ir::count_kinds(s.graph) == "5 operators: 2 Filter, 1 Neurons, 2 PeriodicTable");
    CHECK(s.last<ir::Neurons>().activity == ir::no_signal);
}

TEST_CASE("Pass-throughs go unless a delay or the cost forbids it") {
    Sketch s;
    const auto u = s.source(3);
    std::size_t kept = 1;
    SECTION("a chain") {
        s.probe(Sketch::delayed(s.sum(s.sum(u) + s.sum(u))));
        kept = 0;
    }
    SECTION("two delays") { s.probe(Sketch::delayed(s.sum(Sketch::delayed(u)))); }
    SECTION("a delayed constant") { s.probe(Sketch::delayed(s.sum(s.constant(3)))); }
    SECTION("an initial value") {
        const auto start = s.sum(u);
        s.graph.signals[start.terms[0].signal].initial = s.array({3});
        s.probe(Sketch::delayed(start));
    }
    SECTION("many terms for many readers") {
        ir::Input all = u;
        for (int i = 0; i < 20; ++i) all = all + s.source(3);
        const auto total = s.sum(all);
        for (int i = 0; i < 20; ++i) s.probe(total);
    }
    optimize(s);
    CHECK(s.count<ir::Sum>() == kept);
}

TEST_CASE("Constants fold into the bias, but not through a synapse") {
    Sketch s;
    const bool filtered = GENERATE(false, true);
    const auto value = s.product(20, s.constant(30));
    s.neurons(10, filtered ? s.synapse(value) : value);
    s.probe(s.graph.whole(s.last<ir::Neurons>().total_current));
    optimize(s);
    CHECK(ir::count_kinds(s.graph) ==
          (filtered ? "4 operators: 1 Constant, 1 Filter, 1 Neurons, 1 Probe" : "2 operators: 1 Neurons, 1 Probe"));
}

TEST_CASE("Only equal filters with one reader, on the same elements, merge") {
    Sketch s;
    const auto first = s.synapse(s.source(3));
    const auto v = s.source(3);
    std::size_t filters = 2;
    SECTION("equal") {
        s.probe(first + s.synapse(v));
        filters = 1;
    }
    SECTION("another rate") { s.probe(first + s.synapse(v, 0.3)); }
    SECTION("another delay") { s.probe(first + s.filter(v, ir::FirstOrder{0.2})); }
    SECTION("other elements") { s.probe(Sketch::join(first, s.synapse(v))); }
    SECTION("another reader") {
        s.probe(first + s.synapse(v));
        s.probe(first);
    }
    optimize(s);
    CHECK(s.count<ir::Filter>() == filters);
}

TEST_CASE("Equal operators on equal inputs are shared") {
    Sketch s;
    const auto u = s.source(20);
    const std::vector weights{s.array({20, 20}), s.array({20, 20})};
    for (int copy = 0; copy < 2; ++copy) {
        for (const auto& matrix : weights) s.probe(s.product(share(*matrix), s.synapse(u)));
    }
    s.probe(s.product(weights[0], s.synapse(u, 0.3)));
    optimize(s);
    CHECK(s.count<ir::Filter>() == 2);
    CHECK(s.count<ir::MatrixProduct>() == 3);
}

TEST_CASE("Tiny and mostly empty matrices become terms") {
    Sketch s;
    Array reversal = Array::filled({40, 40});
    for (std::size_t i = 0; i < 40; ++i) reversal(i, 39 - i) = 2;
    s.probe(s.product(share(reversal), s.source(40)));
    s.probe(s.product(100, s.source(2)));
    s.probe(s.product(9, s.source(9)));
    optimize(s);
    CHECK(ir::count_kinds(s.graph) == "7 operators: 1 MatrixProduct, 3 PeriodicTable, 3 Probe");
}

TEST_CASE("Matrices compose unless they pass through a bottleneck") {
    Sketch s;
    const std::uint32_t between = GENERATE(5, 60);
    s.probe(s.product(30, s.product(between, s.source(30))));
    optimize(s);
    CHECK(s.count<ir::MatrixProduct>() == (between == 5 ? 2 : 1));
}

TEST_CASE("Weights on an activity become readouts") {
    Sketch s;
    const auto activity = s.neurons(100, s.source(2));
    std::size_t rows = 1;
    SECTION("shared decoders, once") {
        const auto decoders = s.array({rows = 3, 100});
        s.probe(s.product(decoders, activity));
        s.probe(s.product(1, s.product(decoders, activity)));
    }
    SECTION("with a transform that narrows") { s.probe(s.product(1, s.product(3, activity))); }
    SECTION("without a transform that widens") { s.probe(s.product(8, s.product(1, activity))); }
    SECTION("on a large slice") { s.probe(s.product(1, Sketch::slice(activity, 20, 70))); }
    SECTION("behind a synapse") { s.probe(s.product(1, s.sum(s.synapse(activity)))); }
    SECTION("a sum by terms") {
        ir::Input total{1, {}};
        for (std::uint32_t i = 0; i < 100; ++i) total = total + Sketch::slice(activity, i, 1);
        s.probe(total);
    }
    optimize(s);
    const auto& neurons = s.last<ir::Neurons>();
    REQUIRE(neurons.readouts.size() == 1);
    CHECK(neurons.readouts[0].weights->rows() == rows);
    CHECK(neurons.activity == ir::no_signal);
    CHECK(s.count<ir::MatrixProduct>() == 0);
}

TEST_CASE("Other weights on an activity stay outside the neurons") {
    Sketch s;
    const auto activity = s.neurons(100, s.source(2));
    SECTION("too many rows") { s.probe(s.product(65, activity)); }
    SECTION("a small slice") { s.probe(s.product(10, Sketch::slice(activity, 0, 10))); }
    SECTION("delayed") { s.probe(s.product(1, Sketch::delayed(activity))); }
    optimize(s);
    CHECK(s.last<ir::Neurons>().readouts.empty());
}

TEST_CASE("A filter takes the cheaper side of a product") {
    Sketch s;
    const auto spikes = s.neurons(10, s.source(1));
    std::uint32_t width = 10;
    SECTION("widening") { s.probe(s.synapse(s.product(80, s.source(10)))); }
    SECTION("narrowing") { s.probe(s.synapse(s.product(10, s.source(20)))); }
    SECTION("narrowing a lot") { s.probe(s.product(10, s.synapse(s.source(80)))); }
    SECTION("gathering") { s.probe(s.synapse(s.product(10, s.source(width = 20) + s.source(20)))); }
    SECTION("spikes") { s.probe(s.synapse(s.product(width = 80, spikes))); }
    SECTION("sparse") { s.probe(s.synapse(s.sparse(width = 80, s.source(10)))); }
    SECTION("delayed spikes") { s.probe(s.filter(s.sparse(80, spikes), ir::DelayLine{3})); }
    optimize(s);
    CHECK(s.count<ir::Filter>() == 1);
    CHECK(s.last<ir::Filter>().input.size == width);
}

TEST_CASE("A constant is folded into the bias, and a parameter is not") {
    Sketch s;
    s.probe(s.neurons(10, s.constant(1) + s.sum(s.parameter(1))));
    optimize(s);
    CHECK(ir::count_kinds(s.graph) == "3 operators: 1 Neurons, 1 Parameter, 1 Probe");
}

TEST_CASE("A delay passes a synapse to reach the spikes") {
    Sketch s;
    const auto currents = s.filter(s.sparse(80, s.neurons(10, s.source(1))), ir::FirstOrder{0.2});
    s.probe(Sketch::delayed(s.filter(currents, ir::DelayLine{3})));
    optimize(s);
    CHECK_THAT(ir::to_text(s.graph), Catch::Contains("[10] = Filter(dynamics DelayLine(steps 3)") &&
                                         Catch::Contains("[80] = Filter(dynamics FirstOrder"));
}

TEST_CASE("A loop of arrays and matrices takes three phases") {
    Sketch s;
    const auto memory_input = s.sum(s.synapse(s.source(32)));
    const std::size_t port = s.graph.operators.size() - 1;
    const auto memory = ensemble_array(s, memory_input, 16);
    const auto action = ensemble_array(s, s.synapse(s.product(8, memory)) + s.synapse(s.constant(8)), 1);
    const auto a = s.product(68, s.sum(s.synapse(memory)));
    const auto b = s.product(68, s.sum(s.synapse(s.product(32, action))));
    const auto bound = s.sum(s.product(32, ensemble_array(s, a + b, 1)));
    const auto feedback = s.synapse(bound) + s.synapse(memory, 0.01);
    auto& input = s.graph.operators[port].as<ir::Sum>()->input;
    input = input + feedback;
    s.probe(s.synapse(memory, 0.03));
    optimize(s);
    CHECK(phases(s.graph) == 3);
    CHECK(ir::count_kinds(s.graph) ==
          "92 operators: 1 Constant, 7 Filter, 4 MatrixProduct, 78 Neurons, 1 PeriodicTable, 1 Probe");
}

TEST_CASE("A long chain of pass-throughs that each add a source stays linear in size") {
    Sketch s;
    ir::Input total = s.source(1);
    for (int i = 0; i < 3000; ++i) total = s.sum(total + s.source(1));
    s.probe(total);
    optimize(s);
    std::size_t terms = 0;
    for (const ir::Operator& op : s.graph.operators) ir::for_each_term(op, [&](const ir::Term&) { ++terms; });
    CHECK(terms < 3200);
}

TEST_CASE("A connection whose weights are 0 makes no loop") {
    Sketch s;
    const auto port = s.sum(s.source(20));
    const std::size_t writer = s.graph.operators.size() - 1;
    const auto filtered = s.synapse(port);
    ir::Input feedback = filtered;
    SECTION("a number") { feedback.terms[0].weight = 0; }
    SECTION("a matrix") { feedback = s.product(share(Array{{20, 20}, std::vector<double>(400)}), filtered); }
    auto& input = s.graph.operators[writer].as<ir::Sum>()->input;
    input = input + feedback;
    s.probe(port);
    optimize(s);
    CHECK(ir::count_kinds(s.graph) == "2 operators: 1 PeriodicTable, 1 Probe");
}

TEST_CASE("Inhibition of all neurons alike becomes one more dimension") {
    Sketch s;
    const auto inhibition = s.product(share(Array::filled({100, 3}, -2)), s.source(3));
    const auto activity = s.neurons(100, s.source(1));
    s.last<ir::Neurons>().current = inhibition;
    s.probe(activity);
    optimize(s);
    CHECK_THAT(ir::to_text(s.graph), Catch::Contains("encoders 100 x 2") && !Catch::Contains("MatrixProduct"));
}
