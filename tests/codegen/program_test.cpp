#include "codegen/program.hpp"

#include <catch2/catch.hpp>

#include "plan/examples.hpp"

using namespace nefsim;
using namespace nefsim::testing;

namespace {

std::string source(ir::Graph graph, const target::Target& device, const plan::Options& options = long_run) {
    return codegen::Code(lower::make_plan(std::move(graph), device, options), 1).source();
}

}  // namespace

// Parentheses keep Catch from printing whole programs.
TEST_CASE("The program does not depend on a model's numbers, its duration or its number of ensembles") {
    const Wiring wiring = GENERATE(Wiring::forward, Wiring::own_loops, Wiring::one_ring);
    for (const target::Target& device : {cpu, nvidia, other_gpu}) {
        const std::string usual = source(ensembles(1200, wiring), device);
        CHECK((source(ensembles(1200, wiring, 2), device) == usual));
        CHECK((source(ensembles(1200, wiring), device, {.steps = 5}) == usual));
        // A GPU's tiles may have another size, or be bundles.
        const std::string larger = source(ensembles(3000, wiring), device);
        CHECK(static_cast<double>(larger.size()) == Approx(usual.size()).epsilon(0.05));
        CHECK(larger.size() * 100 <= usual.size() * 103);
        if (device.kind == "cpu") CHECK((larger == usual));
    }
}
