#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <random>

#include "run/pacer.hpp"
#include "run/profile.hpp"
#include "run/schedule.hpp"
#include "run/spikes.hpp"

using namespace nefsim;

namespace {

std::vector<std::uint64_t> row_steps_one_by_one(const ir::Recording& probe, run::Block block) {
    std::map<std::uint64_t, std::uint64_t> rows;
    for (std::uint64_t step = block.first; step <= block.last(); ++step) {
        if (!probe.sampling.keeps(step)) continue;
        rows[probe.reduction == Reduction::none ? step : probe.sampling.part(step)] = step;
    }
    std::vector<std::uint64_t> steps;
    for (const auto& [row, step] : rows) steps.push_back(step);
    return steps;
}

}  // namespace

TEST_CASE("the closed forms of a probe's schedule agree with counting") {
    ir::Recording probe;
    probe.sampling.period = GENERATE(0.5, 1.0, 1.1, 2.5, 3.0, 0.07 / 0.01, 0.3 / 0.1, 1e30);
    probe.sampling.start = GENERATE(0, 4, 500);
    probe.sampling.end = GENERATE(std::uint64_t{61}, UINT64_MAX);
    probe.sampling.part_steps = GENERATE(0, 1, 3, 10);
    probe.reduction = GENERATE(Reduction::none, Reduction::mean);

    CHECK(run::row_count(probe, 300) == row_steps_one_by_one(probe, {1, 300}).size());
    for (const run::Block block : {run::Block{1, 300}, {8, 1}, {14, 50}, {(1ULL << 40) - 20, 50}}) {
        CHECK(run::row_steps(probe, block) == row_steps_one_by_one(probe, block));
    }
}

TEST_CASE("spikes are ordered by time and neuron, and those after the block's end are left out") {
    const std::uint32_t neurons = GENERATE(1, 2048, 2049, 5'000'000);
    std::mt19937 random(neurons);
    std::vector<run::Spike> spikes(3000);
    std::vector<std::pair<double, std::uint32_t>> expected;
    for (run::Spike& spike : spikes) {
        spike = {static_cast<std::uint32_t>(random() % 12), static_cast<std::uint32_t>(random() % neurons)};
        if (spike.step < 10) expected.emplace_back((101 + spike.step) * 0.5, spike.neuron);
    }
    std::ranges::sort(expected);

    run::SpikeSorter sorter;
    sorter.sort(spikes, neurons, {101, 10}, 0.5);
    CHECK(std::ranges::equal(sorter.times(), expected, {}, {}, [](auto spike) { return spike.first; }));
    CHECK(std::ranges::equal(sorter.neurons(), expected, {}, {}, [](auto spike) { return spike.second; }));
}

TEST_CASE("blocks shrink when events overflow, and grow back") {
    plan::Plan plan;
    plan.block_steps = plan.options.block_steps = 100;
    run::Pacer pacer(plan);
    CHECK(pacer.next_steps() == 100);
    pacer.events_filled(100, 3);
    CHECK(pacer.next_steps() == 25);
    pacer.events_filled(25, 0);
    CHECK(pacer.next_steps() == 50);
}

TEST_CASE("the members of an array share one name in a profile, and the costliest come first") {
    std::vector<ir::Member> members = {{"node", "input"}, {"ensemble", "v1"}, {"ensemble", "v2"}};
    for (int i = 0; i < 1000; ++i) members.push_back({"ensemble", "memory." + std::to_string(i)});
    std::vector<plan::MemberCost> costs = {{0, 1}, {1, 2}, {2, 3}};
    for (ir::MemberId id = 3; id < members.size(); ++id) costs.push_back({id, 0.5});
    CHECK(run::summarize_members(costs, members) == "memory.* (1000), v1, v2, input");
}
