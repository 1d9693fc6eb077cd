// An example of each kind of operator, run on the CPU in both styles of kernels. A kind without one does not compile.
#include <catch2/catch.hpp>

#include "checkpoint/checkpoint.hpp"
#include "device/choice.hpp"
#include "device/drivers.hpp"
#include "ir/print.hpp"
#include "lower/lower.hpp"
#include "passes/sketch.hpp"
#include "run/engine.hpp"
#include "scratch_folder.hpp"
#include "types/built_in.hpp"
#include "types/rules.hpp"

using namespace nefsim;
using namespace nefsim::testing;

namespace {

using Values = std::vector<double>;

ArrayPtr numbers(Shape shape, Values values) { return share({std::move(shape), std::move(values)}); }

/// One graph for all examples, so that it is compiled once. It runs for three steps.
struct Examples : Sketch {
    /// [1, 2], [3, 4], [5, 6].
    const ir::Input counting = add(ir::PeriodicTable{numbers({3, 2}, {5, 6, 1, 2, 3, 4})}, 2);
    const ir::Rule hebb{types::outer_product_rule(1),
                        {{ir::Side::row, delayed(slice(counting, 0, 1))}, {ir::Side::column, delayed(counting)}}};
    const ir::Input spikes = add(ir::SpikeTrain{{3, 2, 1, 2}, {0, 1, 0, 1}}, 2);
    const ir::ListingPtr pairs = std::make_shared<ir::Listing>(ir::Listing{{0, 0}, {0, 1}, {2, 0}});
    std::map<std::string, Values> expected;

    /// `values` are those of all steps.
    template <class Kind>
    void expect(const ir::Input& input, Values values) {
        append(ir::Probe{{Kind::kind, {input.size}}, input});
        expected[Kind::kind] = std::move(values);
    }
    template <class Kind>
    void expect(Kind op, Values values) {
        const ir::Input output = add(std::move(op), static_cast<std::uint32_t>(values.size() / 3));
        expect<Kind>(output, std::move(values));
    }

    void of(ir::Constant /*kind*/) { expect(ir::Constant{numbers({1}, {7})}, {7, 7, 7}); }
    void of(ir::Parameter /*kind*/) { expect(ir::Parameter{"dial", numbers({2}, {1, 2})}, {1, 2, 8, 9, 8, 9}); }
    void of(ir::Sum /*kind*/) { expect(ir::Sum{counting + delayed(counting)}, {1, 2, 4, 6, 8, 10}); }
    void of(ir::Filter /*kind*/) {
        expect(ir::Filter{ir::FirstOrder{0.5}, counting}, {0.5, 1, 1.75, 2.5, 3.375, 4.25});
    }
    void of(ir::PeriodicTable /*kind*/) { expect(ir::PeriodicTable{numbers({2, 1}, {8, 9})}, {9, 8, 9}); }
    void of(ir::Noise /*kind*/) { expect(ir::Noise{ir::Law::choice, {1, 4}, 1, 0.5}, {2, 2, 2}); }
    void of(ir::HostCall /*kind*/) { expect(ir::HostCall{.ahead = true}, {10, 20, 30}); }
    void of(ir::Stop /*kind*/) { append(ir::Stop{add(ir::PeriodicTable{numbers({3, 1}, {1, 0, 0})}, 1)}); }

    void of(ir::MatrixProduct /*kind*/) {
        ir::Input negated = counting;
        negated.terms[0].weight = -1;
        expect(ir::MatrixProduct{numbers({1, 2}, {10, 1}), negated}, {-12, -34, -56});
    }
    void of(ir::SparseProduct /*kind*/) {
        const auto pattern = std::make_shared<ir::Pattern>(ir::Pattern{{0, 0, 2}, {1, 1}});
        expect(ir::SparseProduct{{numbers({2}, {1, 2}), pattern}, counting}, {0, 6, 0, 12, 0, 18});
    }
    void of(ir::Convolution /*kind*/) {
        expect(ir::Convolution{.kernel = numbers({1, 2, 1, 1}, {10, 1}),
                               .input_size = {1, 2},
                               .output_size = {1, 2},
                               .kernel_size = {1, 2},
                               .strides = {1, 1},
                               .leading_pad = {0, 1},
                               .input = counting},
               {1, 12, 3, 34, 5, 56});
    }
    void of(ir::CircularConvolution /*kind*/) {
        expect(ir::CircularConvolution{counting, delayed(counting)}, {0, 0, 11, 10, 39, 38});
    }
    void of(ir::FourierPass /*kind*/) {
        const ir::SignalId from = counting.terms[0].signal, output = graph.add_signal(128);
        append(ir::FourierPass{.input = {128, {{from, 0, 0, 1, 1}, {from, 1, 32, 1, 1}}}, .output = output});
        expect<ir::FourierPass>({2, {{output, 0, 0, 2, 1}}}, {3, -1, 7, -1, 11, -1});
    }
    void of(ir::SpikeList /*kind*/) {
        ir::Input spaced = slice(counting, 1, 1);
        spaced.size = 9;
        spaced.terms[0].to = 7;
        expect<ir::SpikeList>(slice(add(ir::SpikeList{spaced}, ir::SpikeList::stride), 0, 3),
                              {1, 7, 2, 1, 7, 4, 1, 7, 6});
    }
    void of(ir::SpikeTrain /*kind*/) { expect<ir::SpikeTrain>(spikes, {1000, 0, 0, 2000, 1000, 0}); }

    void of(ir::PoissonSpikes /*kind*/) {
        const ir::Input noise = add(ir::PoissonSpikes{numbers({2}, {0, 500})}, 2);
        const ir::SignalId output = graph.add_signal(2);
        append(ir::Expression{expr::compile("abs(x / 1000 - 500) < 150", {{"x", {2}}}), {noise}, {output}});
        expect<ir::PoissonSpikes>(graph.whole(output), {0, 1, 0, 1, 0, 1});
    }

    void of(ir::SpikeDelivery /*kind*/) {
        expect(ir::SpikeDelivery{{{.input = spikes, .rows = 1, .listing = pairs, .weights = numbers({2}, {1, 3})}}},
               {0, 6000, 1000});
    }

    void of(ir::GradedSynapses /*kind*/) {
        expect(ir::GradedSynapses{1, 0, pairs, numbers({2}, {1, 3}), {}, counting}, {6, 12, 19});
    }

    // Each spike doubles its weight, and sends the result.
    void of(ir::EventSynapses /*kind*/) {
        expr::ProgramBuilder rule({});
        for (const char* name : {"w", "t", "elapsed", "error"}) rule.add_variable(name, {});
        for (int result = 0; result < 2; ++result) rule.add_result(*expr::parse("2 * w"));
        expect(ir::EventSynapses{.rows = 1,
                                 .listing = pairs,
                                 .weights = numbers({2}, {1, 3}),
                                 .last_events = numbers({2}, {0, 0}),
                                 .on_pre = rule.finish(),
                                 .input = spikes},
               {0, 18000, 2000});
    }

    // Lowering makes these for the examples above.
    void of(ir::SpikeBits /*kind*/) {}
    void of(ir::Chore /*kind*/) {}

    void of(ir::Expression /*kind*/) {
        const ir::SignalId output = graph.add_signal(1);
        append(ir::Expression{expr::compile("x[0] * x[1] / 2", {{"x", {2}}}), {counting}, {output}});
        expect<ir::Expression>(graph.whole(output), {1, 6, 15});
    }
    void of(ir::Piecewise /*kind*/) {
        expect(ir::Piecewise{{0, 2}, numbers({2, 2, 1}, {3, 0, 5, 1 / graph.dt})}, {3, 5, 6});
    }
    void of(ir::Neurons /*kind*/) {
        const auto all = types::built_in_functions();
        ir::DeviceFunction ramp = *std::ranges::find(all, "rectified_linear_rate", &ir::DeviceFunction::name);
        ramp.parameters[0].values = numbers({}, {1});
        const ir::SignalId decoded = graph.add_signal(1);
        append(ir::Neurons{.count = 2,
                           .stages = {ramp},
                           .bias = numbers({2}, {-2, 5}),
                           .encoders = numbers({2, 2}, {1, 0, 0, -1}),
                           .vector = counting,
                           .readouts = {{numbers({1, 2}, {10, 1}), decoded}}});
        expect<ir::Neurons>(graph.whole(decoded), {3, 11, 30});
    }
    // The weights are [0, 0], [1, 2] and [10, 14].
    void of(ir::LearnedProduct /*kind*/) {
        expect(ir::LearnedProduct{numbers({1, 2}, {0, 0}), {hebb}, counting}, {0, 11, 134});
    }
    void of(ir::WeightChange /*kind*/) { expect(ir::WeightChange{1, 2, hebb, counting}, {0, 0, 1, 2, 9, 12}); }
    void of(ir::Probe /*kind*/) {
        append(ir::Probe{{"Probe", {2}, {.start = 1}, Reduction::mean}, counting});
        expected["Probe"] = {4, 5};
    }

    template <class... Kinds>
    explicit Examples(const std::variant<Kinds...>& /*any*/) {
        graph.set_type(spikes.terms[0].signal, ir::Type::spikes, 1000);
        (of(Kinds{}), ...);
    }
};

struct SamplesByProbe : run::SampleSink {
    void add_rows(std::size_t probe, std::span<const std::byte> rows, std::span<const double> /*times*/) override {
        for (std::size_t i = 0; i < rows.size() / sizeof(float); ++i) {
            values[probes[probe].probe.name].push_back(read_real(rows.data(), i, Precision::float32));
        }
    }
    void add_events(std::size_t, std::span<const double>, std::span<const std::uint32_t>) override {}

    std::vector<plan::ProbeBuffer> probes;
    std::map<std::string, Values> values;
};

}  // namespace

TEST_CASE("each kind of operator gives its values, also across a checkpoint") {
    device::prepare_drivers();
    const device::Context context(device::choose_device(device::list_devices(), "cpu"));
    target::Capabilities style = context.device().target;
    style.kind = GENERATE("cpu", "gpu");
    run::Engine engine(context, {});
    SamplesByProbe samples;
    const auto load = [&](const ir::Graph& graph, std::shared_ptr<const checkpoint::Position> start) {
        run::Batch batch;
        run::Batch::Run& run =
            batch.add(lower::make_plan(graph, target::Target(style), {.steps = 9, .keeps_graph = true}), 9);
        run.host_functions = {[](std::uint64_t step, auto, std::span<double> output) { output[0] = 10.0 * step; }};
        run.start = std::move(start);
        samples.probes = batch.plan->probes;
        run::Phases phases;
        engine.load(std::move(batch), phases);
    };
    const auto deliver = [&](std::span<const std::size_t>) { engine.read(0, samples); };

    const Examples examples{ir::Kind()};
    load(examples.graph, nullptr);
    engine.advance(1, deliver);
    engine.set_parameter(0, "dial", Values{8, 9});
    engine.advance(1, deliver);

    const tests::ScratchFolder folder;
    const auto position = std::make_shared<checkpoint::Position>(engine.position(0));
    checkpoint::write(folder / "run.ckpt", {.runs = {{0, std::make_shared<ir::Graph>(engine.graph(0)), position}}});
    const checkpoint::Run saved = checkpoint::read(folder / "run.ckpt").runs.at(0);
    CHECK(ir::to_text(*saved.graph) == ir::to_text(examples.graph));
    load(*saved.graph, saved.position);
    engine.advance(run::Engine::to_the_end, deliver);
    engine.finish(0, samples);

    CHECK(engine.run(0).stopped);
    CHECK(engine.step() == 3);
    for (const auto& [kind, values] : examples.expected) {
        CAPTURE(kind);
        CHECK_THAT(samples.values[kind], Catch::Approx(values));
    }
}
