#include <catch2/catch.hpp>

#include "ir/visit.hpp"
#include "plan/examples.hpp"

using namespace nefsim;
using namespace nefsim::testing;

namespace {

/// Buffers on the host that stand for those of a device.
struct Buffers {
    Buffers(const plan::WeightBuffers& weights, const plan::Contents& contents) {
        for (std::size_t i = 0; i < weights.sizes.size(); ++i) bytes.emplace_back(weights.bytes(i));
        weights.write(contents, [this](std::size_t buffer, std::uint64_t offset, std::span<std::byte> from) {
            REQUIRE(offset + from.size() <= bytes.at(buffer).size());
            std::ranges::copy(from, bytes[buffer].data() + offset);
        });
    }
    plan::WeightBuffers::Copy reader() const {
        return [this](std::size_t buffer, std::uint64_t offset, std::span<std::byte> to) {
            std::copy_n(bytes.at(buffer).data() + offset, to.size(), to.begin());
        };
    }
    std::vector<std::vector<std::byte>> bytes;
};

/// Weights in every layout, in sizes that need padding.
ir::Graph all_layouts() {
    Sketch s;
    const ir::Input spikes = s.neurons(333, s.source(3));
    s.last<ir::Neurons>().readouts = {{s.array({2, 333}), s.graph.add_signal(2)}};
    const ir::Input rates = s.neurons(301, s.source(70), 0);
    for (const ir::Input& input : {spikes, rates}) {
        for (const std::uint32_t rows : {1, 3, 203}) s.probe(s.product(rows, input));
        s.probe(s.sparse(5000, input));
    }
    const ArrayPtr shared = s.array({205, 301});
    s.probe(s.product(shared, rates));
    s.probe(s.add(ir::LearnedProduct{shared, {}, rates, "wide"}, 205));
    s.probe(s.add(ir::LearnedProduct{s.array({99, 2}), {}, s.source(2), "narrow"}, 99));
    return s.graph;
}

std::vector<Array> weights_of(const ir::Graph& graph) {
    std::vector<Array> all;
    for (const ir::Operator& op : graph.operators) {
        ir::for_each<ir::Weights>(op.kind, [&](const ir::Weights& weights) { all.push_back(*weights); });
    }
    return all;
}

}  // namespace

TEST_CASE("Weights lie in as many buffers as they need, and come back from them as they were") {
    const ir::Graph graph = all_layouts();
    target::Target device = GENERATE(cpu, nvidia, other_gpu);
    device.max_buffer_bytes = 400'000;
    const plan::Plan plan = lower::make_plan(
        graph, device, {.precision = Precision::float64, .steps = 1, .block_steps = 1, .keeps_graph = true});
    CHECK(plan.fixed_weights.sizes.size() > 3);
    CHECK(plan.learned_weights.sizes.size() == 2);
    CHECK(8 * std::ranges::max(plan.fixed_weights.sizes) <= device.max_buffer_bytes);
    for (const Array& stand_in : weights_of(*plan.graph)) CHECK(stand_in.values.empty());

    const Buffers fixed(plan.fixed_weights, plan.contents);
    const Buffers learned(plan.learned_weights, plan.contents);
    CHECK((weights_of(plan.present_graph({}, fixed.reader(), learned.reader())) == weights_of(graph)));
    CHECK(plan.learned(learned.reader()).size() == 2);
}

TEST_CASE("A plan lets go of the weights with its contents") {
    Sketch s;
    s.probe(s.product(50, s.source(50)));
    const std::weak_ptr<const Array> weights = s.last<ir::MatrixProduct>().weights.values;
    plan::Plan plan = lower::make_plan(std::move(s.graph), cpu, {.steps = 1, .keeps_graph = true});
    CHECK_FALSE(weights.expired());
    plan.contents.clear();
    CHECK(weights.expired());
}

TEST_CASE("More than 2^32 weights get their places without being laid out") {
    Sketch s;
    s.probe(s.product(share({{70'000, 70'000}, {}}), s.source(70'000)));
    const plan::Plan plan = lower::make_plan(s.graph, nvidia, long_run);
    CHECK(plan.fixed_weights.sizes.size() == 2);
    CHECK(plan.fixed_weights.bytes() == Approx(4 * 4.9e9).epsilon(0.01));
}

TEST_CASE("A pool stores equal weights once, also if they are scaled differently") {
    plan::ConstantPool pool;
    const auto add_run = [&](unsigned seed, double scale) {
        Sketch s(seed);
        ir::Input input = s.source(200);
        input.terms[0].weight = scale;
        s.probe(s.product(200, input));
        lower::make_plan(s.graph, cpu, {.steps = 1, .runs = 3, .pool = &pool});
        return static_cast<double>(pool.size());
    };
    const double one = add_run(1, 1);
    CHECK(one > 4 * 200 * 200);
    CHECK(add_run(1, 2) == Approx(one).epsilon(0.01));
    CHECK(add_run(2, 1) == Approx(2 * one).epsilon(0.01));
}
