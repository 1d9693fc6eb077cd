#include <catch2/catch.hpp>

#include "plan/examples.hpp"

using namespace nefsim;
using namespace nefsim::testing;
using Catch::Contains;
using lower::make_plan;
using plan::Plan;

namespace {

std::string regions_of(const Plan& plan) {
    std::string text;
    for (const plan::Region& region : plan.regions) text += region.description + "\n";
    return text;
}

bool launches_every_step(const Plan& plan) { return std::ranges::any_of(plan.regions, &plan::Region::each_step); }

}  // namespace

TEST_CASE("A model without loops, or with small ones, is launched once a block") {
    for (const target::Target& device : {cpu, nvidia, other_gpu}) {
        const Plan forward = make_plan(ensembles(100, Wiring::forward), device, long_run);
        CHECK(forward.regions.size() == 1);
        CHECK_FALSE(launches_every_step(forward));
        CHECK(forward.block_steps >= 63);

        const Plan loops = make_plan(ensembles(100, Wiring::own_loops), device, long_run);
        CHECK_THAT(regions_of(loops), Contains("100 loops"));
        CHECK_FALSE(launches_every_step(loops));
        CHECK_FALSE(loops.has_resident);
    }
}

TEST_CASE("A large loop runs in lockstep, with a grid barrier only where there is one") {
    const ir::Graph ring = ensembles(1000, Wiring::one_ring);
    for (const target::Target& device : {cpu, nvidia, other_gpu}) {
        const Plan plan = make_plan(ring, device, long_run);
        CHECK_THAT(regions_of(plan), Contains("lockstep"));
        CHECK(plan.has_resident == device.has_ptx);
        CHECK(launches_every_step(plan) == (device.kind == "gpu" && !device.has_ptx));
    }
}

TEST_CASE("The length of a block changes neither the regions nor the weights and states") {
    const ir::Graph graph = ensembles(40, GENERATE(Wiring::forward, Wiring::own_loops, Wiring::one_ring));
    for (const target::Target& device : {cpu, nvidia}) {
        const Plan one = make_plan(graph, device, {.steps = 1000, .block_steps = 1});
        const Plan many = make_plan(graph, device, {.steps = 1000, .block_steps = 700});
        CHECK(regions_of(one) == regions_of(many));
        CHECK(one.fixed_weights.sizes == many.fixed_weights.sizes);
        CHECK((one.state.head == many.state.head));
        CHECK(one.tables.bytes == many.tables.bytes);
        CHECK(many.probes.at(0).capacity == 700);
    }
}

TEST_CASE("An empty graph has no launch") { CHECK(make_plan({}, cpu, long_run).regions.empty()); }

TEST_CASE("A device that cannot run the model is refused") {
    const ir::Graph graph = ensembles(100, Wiring::forward);
    CHECK_THROWS_WITH(make_plan(graph, target::Target({.memory_bytes = 1024}), long_run), Contains("of device memory"));
    CHECK_THROWS_WITH(make_plan(graph, target::Target({.max_buffer_bytes = 1024}), long_run),
                      Contains("in one buffer"));
    CHECK_THROWS_WITH(make_plan(graph, target::Target({.has_float64 = false}), {.precision = Precision::float64}),
                      Contains("no float64"));
}
