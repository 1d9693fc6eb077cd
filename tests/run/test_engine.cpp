#include <catch2/catch.hpp>
#include <cmath>
#include <utility>

#include "device/choice.hpp"
#include "device/drivers.hpp"
#include "lower/lower.hpp"
#include "passes/sketch.hpp"
#include "run/engine.hpp"

using namespace nefsim;

namespace {

struct Samples : run::SampleSink {
    void add_rows(std::size_t, std::span<const std::byte> rows, std::span<const double> times) override {
        const auto* first = reinterpret_cast<const float*>(rows.data());
        values.insert(values.end(), first, first + times.size());
    }
    void add_events(std::size_t, std::span<const double>, std::span<const std::uint32_t>) override {}

    std::vector<double> values;
};

/// x[k] = react(x[k - 1]) + drive(k), where the host computes both terms; or x[k - 1] + drive(k) if it does not react.
ir::Graph loop(bool reacts) {
    testing::Sketch sketch;
    ir::Graph& graph = sketch.graph;
    const ir::SignalId x = graph.add_signal(1);
    const ir::SignalId reaction = graph.add_signal(1);
    const ir::SignalId drive = graph.add_signal(1);
    if (reacts) {
        sketch.append(ir::HostCall{.function = 0, .input = graph.whole(x, true), .output = reaction});
    } else {
        sketch.append(ir::Sum{graph.whole(x, true), reaction});
    }
    sketch.append(ir::HostCall{.function = 1, .ahead = true, .output = drive});
    sketch.append(ir::Sum{testing::operator+(graph.whole(reaction), graph.whole(drive)), x});
    sketch.probe(graph.whole(x));
    return graph;
}

double react(std::size_t slot, double x) { return std::fmod(x * static_cast<double>(slot + 2), 101); }
double drive(std::size_t slot, std::uint64_t step) { return static_cast<double>(step * (slot + 1)); }

std::vector<double> expected(std::size_t slot, std::uint64_t steps) {
    std::vector<double> values;
    for (std::uint64_t step = 1; step <= steps; ++step) {
        values.push_back(react(slot, values.empty() ? 0 : values.back()) + drive(slot, step));
    }
    return values;
}

/// Runs of that loop on a CPU of two units, with functions that depend on their slots.
class Loops {
public:
    static constexpr std::size_t slots = 3;

    bool reacts = true;
    std::array<Samples, slots> samples;
    std::array<std::uint64_t, slots> reactions{};  // calls that returned
    std::function<void(std::size_t slot, std::uint64_t step)> before_reaction = [](std::size_t, std::uint64_t) {};
    std::function<void(plan::Plan&)> change_plan = [](plan::Plan&) {};
    run::Engine engine{context(), {.programs = programs()}};

    run::Batch::Run& add(std::size_t slot, std::uint64_t steps) {
        const plan::Options options{.steps = 100, .block_steps = 7, .keeps_graph = true};
        plan::Plan plan = lower::make_plan(loop(reacts), context().device().target, options);
        change_plan(plan);
        run::Batch::Run& run = batch_.add(std::move(plan), steps);
        run.slot = slot;
        run.host_functions = {
            [this, slot](std::uint64_t step, std::span<const double> input, std::span<double> output) {
                before_reaction(slot, step);
                output[0] = react(slot, input[0]);
                ++reactions[slot];
            },
            [slot](std::uint64_t step, std::span<const double>, std::span<double> output) {
                output[0] = drive(slot, step);
            }};
        return run;
    }

    void load() {
        run::Phases phases;
        engine.load(std::exchange(batch_, {}), phases);
    }

    void advance(std::uint64_t steps = run::Engine::to_the_end) {
        engine.advance(steps, [this](std::span<const std::size_t> active) {
            for (const std::size_t i : active) engine.read(i, samples[engine.batch().runs[i].slot]);
        });
    }

private:
    static const device::Context& context() {
        device::prepare_drivers();
        static const device::Context cpu([] {
            device::Device device = device::choose_device(device::list_devices(), "cpu");
            device.target.compute_units = 2;
            return device;
        }());
        return cpu;
    }
    static std::shared_ptr<run::Programs> programs() {
        static const auto shared = std::make_shared<run::Programs>();
        return shared;
    }

    run::Batch batch_;
};

constexpr std::array<std::uint64_t, Loops::slots> lengths = {40, 75, 10};

}  // namespace

TEST_CASE("each run of a batch calls its own host functions, once in each of its own steps") {
    Loops loops;
    for (std::size_t slot = 0; slot < Loops::slots; ++slot) loops.add(slot, lengths[slot]);
    loops.load();

    SECTION("in one go") {}
    SECTION("step by step") {
        for (std::uint64_t step = 1; step <= 12; ++step) {
            loops.advance(1);
            CHECK(loops.engine.step() == step);
        }
    }
    SECTION("after one has thrown") {
        loops.before_reaction = [has_thrown = false](std::size_t slot, std::uint64_t step) mutable {
            if (slot == 1 && step == 10 && !std::exchange(has_thrown, true)) throw std::runtime_error("not now");
        };
        CHECK_THROWS_WITH(loops.advance(), "not now");
        CHECK(loops.engine.step() == 9);
    }
    loops.advance();
    CHECK(loops.engine.is_done());
    CHECK(loops.reactions == lengths);
    for (std::size_t slot = 0; slot < Loops::slots; ++slot) {
        CHECK(loops.samples[slot].values == expected(slot, lengths[slot]));
    }
}

TEST_CASE("a run that fails leaves the others of its batch alone") {
    Loops loops;
    loops.add(0, 40).host_functions[1] = [](std::uint64_t step, std::span<const double>, std::span<double> output) {
        output[0] = step == 12 ? NAN : drive(0, step);
    };
    loops.add(1, 75);
    loops.load();
    loops.advance();
    CHECK(loops.engine.run(0).failure);
    CHECK(loops.samples[0].values == expected(0, 11));
    CHECK_FALSE(loops.engine.run(1).failure);
    CHECK(loops.samples[1].values == expected(1, 75));
}

TEST_CASE("runs go on from their positions in other batches") {
    Loops loops;
    loops.reacts = false;
    for (std::size_t slot = 0; slot < Loops::slots; ++slot) loops.add(slot, 30);
    loops.load();
    loops.advance(17);
    std::vector<std::shared_ptr<const checkpoint::Position>> positions;
    for (std::size_t i = 0; i < Loops::slots; ++i) {
        positions.push_back(std::make_shared<checkpoint::Position>(loops.engine.position(i)));
    }

    for (const std::vector<std::size_t>& slots : {std::vector<std::size_t>{1}, {2, 0}}) {
        for (const std::size_t slot : slots) loops.add(slot, 30).start = positions[slot];
        loops.load();
        loops.advance();
    }
    for (std::size_t slot = 0; slot < Loops::slots; ++slot) {
        std::vector<double> sums;
        for (std::uint64_t step = 1; step <= 30; ++step) sums.push_back(drive(slot, step * (step + 1) / 2));
        CHECK(loops.samples[slot].values == sums);
    }
}

TEST_CASE("a batch uses a grid barrier only if the work-groups of all its runs fit on the device") {
    Loops loops;
    loops.reacts = false;
    // The loop has one work-group, which may as well count as one that waits at a barrier.
    loops.change_plan = [](plan::Plan& plan) {
        const auto loop = std::ranges::find_if(
            plan.regions, [](const plan::Region& region) { return region.launches.at(0).name.starts_with("loop"); });
        REQUIRE(loop != plan.regions.end());
        loop->without_barrier = loop->launches;
        loop->without_barrier.at(0).name = "without barrier";
    };
    const std::size_t runs = GENERATE(1, 2, 3);
    for (std::size_t slot = 0; slot < runs; ++slot) loops.add(slot, 20);
    loops.load();
    loops.advance();
    const std::vector<run::KernelProfile> kernels = loops.engine.kernel_profile();
    CHECK(std::ranges::count(kernels, "without barrier", &run::KernelProfile::name) == (runs == 3 ? 1 : 0));
    for (std::size_t slot = 0; slot < runs; ++slot) CHECK(loops.samples[slot].values.back() == drive(slot, 210));
}
