#include <catch2/catch.hpp>

#include "ir/verify.hpp"
#include "lower/shared/slices.hpp"
#include "passes/interpreter.hpp"
#include "plan/agenda.hpp"
#include "plan/dependencies.hpp"
#include "plan/examples.hpp"
#include "plan/make_plan.hpp"
#include "plan/work.hpp"

using namespace nefsim;
using namespace nefsim::testing;
using Numbers = std::vector<std::uint32_t>;

namespace {

/// Every operator has the same price, so a test says only what it changes.
plan::Work work_on(const Sketch& sketch, const target::Target& device = cpu, double cost = 100) {
    plan::Work work{.graph = sketch.graph, .machine = {device, Precision::float32}};
    work.writers = ir::writers(work.graph);
    work.prices.resize(work.operator_count(), {cost});
    return work;
}

/// The added operators stand last.
void add_held_back(plan::Work& work) {
    for (const ir::Operator& op : work.added) work.graph.operators.push_back(op);
    ir::verify(work.graph);
}

/// Operator 0 is a source, 1 and 2 are a loop, 3 reads that, and 4 is a probe.
Sketch small_loop(std::uint32_t size = 1) {
    Sketch s;
    const ir::Input sum = s.sum(s.source(size));
    const ir::Input back = s.synapse(sum);
    s.last<ir::Sum>().input.terms.push_back(back.terms[0]);
    s.probe(s.sum(sum));
    return s;
}

Numbers each(const plan::Schedule& schedule, std::uint32_t plan::Place::*field) {
    Numbers numbers;
    for (const plan::Place& place : schedule.places) numbers.push_back(place.*field);
    return numbers;
}

std::vector<double> costs(const std::vector<std::vector<plan::Task>>& hands) {
    std::vector<double> sums;
    for (const auto& hand : hands) sums.push_back(plan::total_cost(hand));
    return sums;
}

}  // namespace

TEST_CASE("A loop counts delayed reads, and draws in a reader of a wide signal") {
    plan::Work work = work_on(small_loop(2000));
    const auto in_loop = [&] {
        const plan::Dependencies found(work);
        Numbers ids;
        for (std::uint32_t id = 0; id < work.operator_count(); ++id) {
            if (found.is_loop[found.component_of[id]]) ids.push_back(id);
        }
        return ids;
    };
    CHECK(in_loop() == Numbers{1, 2});
    work.prices[3].joins_from = 2001;
    CHECK(in_loop() == Numbers{1, 2});
    work.prices[3].joins_from = 2000;
    CHECK(in_loop() == Numbers{1, 2, 3});
}

TEST_CASE("Stages stand before and after a loop, whose driver follows its cost") {
    const plan::Schedule small = make_schedule(work_on(small_loop()), plan::Mode::fused);
    CHECK(each(small, &plan::Place::region) == Numbers{0, 1, 1, 2, 2});
    CHECK(each(small, &plan::Place::phase) == Numbers{0, 0, 1, 0, 1});
    CHECK(small.regions[1].driver == plan::Driver::islands);
    CHECK(make_schedule(work_on(small_loop(), cpu, 1e7), plan::Mode::fused).regions[1].driver ==
          plan::Driver::lockstep);

    const plan::Schedule plain = make_schedule(work_on(small_loop()), plan::Mode::plain);
    CHECK(each(plain, &plan::Place::region) == Numbers(5, 1));
    CHECK(plain.regions[1].driver == plan::Driver::lockstep);
}

TEST_CASE("Long tasks wait for a phase that has such tasks anyway, until its round is full") {
    Sketch s;
    const ir::Input start = s.sum(s.source(1));
    const ir::Input early = s.sum(Sketch::delayed(start)), late = s.sum(start);
    const ir::Input end = s.sum(early + late);
    s.graph.operators[1].as<ir::Sum>()->input.terms.push_back(Sketch::delayed(end).terms[0]);
    const auto phases = [&](double cost) {
        plan::Work work = work_on(s, nvidia, cost);
        work.prices[2].fills_gaps = work.prices[3].fills_gaps = true;
        return each(make_schedule(work, plan::Mode::fused), &plan::Place::phase);
    };
    CHECK(phases(1e6) == Numbers{0, 0, 1, 1, 2});
    CHECK(phases(1e8) == Numbers{0, 0, 0, 1, 2});
}

TEST_CASE("The host's turns keep their order, and come after what they read") {
    Sketch s;
    s.sum(s.sum(s.source(1)));
    s.source(1);
    s.source(1);
    plan::Work work = work_on(s);
    work.prices[3].host_turn = 1;
    work.prices[1].host_turn = 2;
    work.prices[4].host_turn = 3;
    CHECK(regions_between_host_turns(work) == Numbers{1, 3, 3, 1, 3});
}

TEST_CASE("A deep sum is added in two levels, to the same value") {
    Sketch s;
    ir::Input input = s.source(5);
    for (int i = 0; i < 200; ++i) input = input + Sketch::join({1, {}}, s.source(2));
    s.probe(input);
    plan::Work work = work_on(s, other_gpu);
    ir::Input& read = work.graph.operators.back().as<ir::Probe>()->input;
    limit_depth(work, work.operator_count() - 1, read);
    CHECK(read.terms.size() == 15 + 2);
    add_held_back(work);
    CHECK(difference(Interpreter(s.graph).run(3), Interpreter(work.graph).run(3)) < 1e-13);
}

TEST_CASE("Readers add up partial sums themselves, unless they are many") {
    Sketch s;
    const ir::Input result = s.product(2, s.source(8));
    const int readers = GENERATE(16, 17);
    for (int i = 0; i < readers; ++i) s.probe(result);
    plan::Work work = work_on(s);
    plan::PartialSums sums(work);
    ir::Output& output = work.graph.operators[1].as<ir::MatrixProduct>()->output;
    const ir::SignalId parts = sums.add_parts(3, 2);
    sums.define({output, parts}, 1);
    output = parts;
    CHECK(sums.finish().size() == (readers == 16 ? 1 : 0));
    const std::vector<ir::Term> all{{parts, 0, 0, 2}, {parts, 2, 0, 2}, {parts, 4, 0, 2}};
    CHECK(work.graph.operators[2].as<ir::Probe>()->input.terms == (readers == 16 ? all : result.terms));
    add_held_back(work);
}

TEST_CASE("Tasks are shared out evenly") {
    std::vector<plan::Task> tasks;
    for (const double cost : {1, 2, 3, 4, 5, 6}) tasks.push_back({{}, cost});
    CHECK(costs(plan::deal(tasks, 3)) == std::vector<double>{7, 7, 7});
    CHECK(costs(plan::split_in_order(tasks, 2)) == std::vector<double>{10, 11});
}

TEST_CASE("An input is cut into whole packs, and singly where its terms change") {
    const ir::Input input{100, {{0, 0, 0, 100}, {1, 0, 43, 2}}};
    CHECK(lower::cut_input(input, 8, 32) == Numbers{0, 32, 40, 48, 80, 100});
}

TEST_CASE("A value's terms have one order, whatever lies beside it") {
    const ir::Input alone{2, {{5, 0, 0, 2}, {7, 4, 0, 2}}};
    const ir::Input joined{6, {{7, 0, 0, 4}, {5, 0, 4, 2}, {7, 4, 4, 2}}};
    CHECK(lower::Slicer(joined).slice(4, 2) == lower::Slicer(alone).slice(0, 2));
}

TEST_CASE("A CPU's sums are cut alike for any number of cores") {
    Sketch s;
    const ir::Input activity = s.neurons(30'000, s.source(1), 0);
    const ir::Input decoded = s.graph.whole(s.graph.add_signal(1));
    s.last<ir::Neurons>().readouts = {{s.array({1, 30'000}), decoded.terms[0].signal}};
    const ir::Input narrowed = s.product(2, activity);
    s.last<ir::Neurons>().vector = Sketch::delayed(decoded + Sketch::slice(narrowed, 0, 1));
    const auto parts = [&](std::uint32_t cores) {
        const target::Target device({.compute_units = cores, .float_width = 8});
        const plan::Plan plan = lower::make_plan(s.graph, device, long_run);
        Numbers counts;
        for (const plan::DelayedSignal& signal : plan.details->delayed_signals) counts.push_back(signal.count);
        return counts;
    };
    REQUIRE(parts(1).size() == 2);
    CHECK(std::ranges::min(parts(1)) > 1);
    for (const std::uint32_t cores : {2, 16, 128}) CHECK(parts(cores) == parts(1));
}

TEST_CASE("The small filters of a loop share tasks, though every other one leaves it") {
    Sketch s;
    const ir::Input sum = s.sum(s.source(1));
    for (int i = 0; i < 8; ++i) {
        const ir::Input back = s.synapse(sum);
        s.graph.operators[1].as<ir::Sum>()->input.terms.push_back(back.terms[0]);
        if (i % 2 == 1) s.probe(back);
    }
    const plan::Plan plan = lower::make_plan(s.graph, cpu, long_run);
    Numbers lanes;
    for (const plan::PackedState& state : plan.details->states) lanes.push_back(state.skip);
    CHECK(lanes == Numbers{0, 1, 2, 3, 0, 1, 2, 3});
}
