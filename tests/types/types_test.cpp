// Lists of numbers with many digits were recorded from Nengo 4.1.
#include <catch2/catch.hpp>

#include "expr/program.hpp"
#include "near.hpp"
#include "support/embedded.hpp"
#include "types/convolution.hpp"
#include "types/equations.hpp"
#include "types/host_model.hpp"
#include "types/neuron_model.hpp"

namespace nefsim::types::host {
// clang-format off
#include "kernels/neurons/lif.cl"
#include "kernels/neurons/adaptation.cl"
#include "kernels/neurons/adaptive_lif.cl"
#include "kernels/neurons/poisson_spiking.cl"
#include "kernels/neurons/stochastic_spiking.cl"
#include "kernels/rules/bcm.cl"
#include "kernels/rules/oja.cl"
#include "kernels/rules/voja.cl"
// clang-format on
}  // namespace nefsim::types::host

using namespace nefsim;
using namespace nefsim::types;
using Catch::Contains;
using testing::check_near;
using Numbers = std::vector<double>;

namespace {

Numbers rates(const ObjectPtr& neuron, Numbers currents = {-1, 1, 1.001, 5, 30}, std::size_t n_neurons = 1) {
    currents_to_rates(*neuron, currents, n_neurons);
    return currents;
}

Numbers gains_then_biases(const ObjectPtr& neuron, const Numbers& max_rates = {220, 350},
                          const Numbers& intercepts = {-0.5, 0.4}) {
    auto [gain, bias] = gain_bias(*neuron, max_rates, intercepts);
    gain.insert(gain.end(), bias.begin(), bias.end());
    return gain;
}

std::vector<NeuronStage> stages(const ObjectPtr& neuron) { return start_neurons(*neuron, 2, 0, 0.001); }

/// The names that a typedef in the function's last file declares, as they are written there.
std::string struct_members(const ir::DeviceFunction& function, const std::string& type) {
    const std::string_view text = embedded_file(function.files.back());
    const std::size_t end = text.find("; } " + type + ";");
    const std::size_t start = text.rfind("{ real ", end) + 7;
    return std::string(text.substr(start, end - start));
}

std::string names_of(const std::vector<ir::NamedValues>& entries) {
    std::string names;
    for (const ir::NamedValues& entry : entries) names += (names.empty() ? "" : ", ") + entry.name;
    return names;
}

/// Its output moves halfway to slope * max(J, 0) in each step.
ObjectPtr lagging_neuron(Array slope) {
    expr::ProgramBuilder builder({});
    builder.add_variable("slope", {});
    builder.add_state("r", {});
    builder.add_variable("J", {});
    builder.assign(expr::parse_assignment("r = (r + slope * max(J, 0)) / 2"));
    builder.add_result(*expr::parse("r"));
    builder.add_state_result("r");
    auto equations = std::make_shared<Equations>();
    equations->name = "Lagging";
    equations->parameters = {{"slope", share(std::move(slope))}};
    equations->state = {{"r", Value(0).array()}};
    equations->step = equations->measuring_step = builder.finish();
    return std::get<ObjectPtr>(try_make_object(neuron_from_equations(), {}, {}, equations));
}

}  // namespace

// An entry cannot leave a behaviour out.
static_assert(!std::is_default_constructible_v<Behaviour<void()>>);

TEST_CASE("An object takes defaults, and a number stands for a Lowpass") {
    const ObjectPtr rule = make_object("bcm", {{"pre_synapse", 0.02}});
    CHECK(rule->number("learning_rate") == 1e-9);
    CHECK(to_text(rule) == "BCM(pre_synapse=Lowpass(tau=0.02))");
    CHECK(rule->object("post_synapse")->number("tau") == 0.02);
    CHECK(!make_object("BCM", {{"post_synapse", Value{}}})->is_set("post_synapse"));
    CHECK(find_type("Lowpas") == nullptr);
}

TEST_CASE("Digests follow content") {
    CHECK(make_object("LIF")->digest == make_object("lif", {{"tau_rc", 0.02}})->digest);
    CHECK(make_object("LIF")->digest != make_object("LIF", {{"tau_rc", 0.03}})->digest);
    CHECK(lowpass(0.1)->digest != make_object("Alpha", {{"tau", 0.1}})->digest);
    CHECK(lagging_neuron(Array::scalar(1))->digest != lagging_neuron(Array::scalar(2))->digest);
}

TEST_CASE("Bad fields are refused by name") {
    const auto refused = [](const char* type, const ValueMap& given, const char* message) {
        CHECK_THROWS_WITH(make_object(type, given), Contains(message));
    };
    refused("LIF", {{"tau_rc", 0}}, "LIF.tau_rc must be above 0, but is 0");
    refused("LIF", {{"tau_rc", Array::vector({1, 2})}}, "must be a number, but is [1, 2]");
    refused("LIF", {{"initial_state", ValueMap{{"voltge", 0}}}}, "did you mean 'voltage'?");
    refused("Lowpass", {}, "tau is missing");
    refused("PES", {{"pre_synapse", make_object("LIF")}}, "a synapse or a time constant, but is the neuron type LIF");
    refused("RegularSpiking", {{"base_type", make_object("LIF")}}, "whose state 'voltage'");
    refused("SqrtBeta", {{"n", 1.5}}, "must be a whole number, but is 1.5");
    refused("PDF", {{"x", Array::vector({0, 1})}, {"p", Array::vector({0.5, 0.25})}}, "sums to 0.75");
    refused("LinearFilter", {{"num", Array::vector({1, 0})}, {"den", Array::vector({0, 1})}}, "has degree 1");
    refused("Piecewise", {{"data", Array{{2, 2}, {1, 2, 1, 3}}}}, "has the time 1 twice");
    refused("Sparse", {{"fan_in", 2}, {"probability", 0.1}}, "exactly one of");
    refused("Convolution", {{"n_filters", 1}, {"input_shape", Array::vector({2, 5, 1})}},
            "3 along an axis of length 2");
}

TEST_CASE("Convolutions know their sizes") {
    ValueMap given{{"n_filters", 4}, {"input_shape", Array::vector({5, 6, 2})}, {"strides", Array::vector({2, 2})}};
    CHECK(convolution_shape(*make_object("Convolution", given)).output == Shape{2, 2});
    CHECK(convolution_shape(*make_object("ConvolutionTranspose", given)).output == Shape{11, 13});
    given["padding"] = "same";
    const ConvolutionShape padded = convolution_shape(*make_object("Convolution", given));
    CHECK(padded.output == Shape{3, 3});
    CHECK(padded.leading_pad == Shape{1, 0});
    CHECK(padded.kernel_shape() == Shape{3, 3, 2, 4});
    CHECK(convolution_shape(*make_object("ConvolutionTranspose", given)).output == Shape{9, 11});
}

TEST_CASE("Every entry lists its parameters and states in the order of its structs") {
    for (const Type* type : all_types()) {
        CAPTURE(type->name);
        if ((!type->neuron && !type->rule) || type->name == "RLS") continue;
        ValueMap given;
        if (type->find_field("base_type")) given["base_type"] = make_object("Tanh");
        const ObjectPtr object = make_object(type->name, given);
        const ir::DeviceFunction function =
            type->rule ? rule_function(*object, 1, 0.001) : stages(object).back().function;
        CHECK(struct_members(function, function.parameters_type) == names_of(function.parameters));
        if (!function.state.empty()) CHECK(struct_members(function, function.state_type) == names_of(function.state));
        CHECK_THAT(std::string(embedded_file(function.files.back())), Contains("real " + function.name + "("));
    }
}

TEST_CASE("A wrapper follows its base type") {
    const ObjectPtr base = make_object("AdaptiveLIFRate", {{"amplitude", 0.5}});
    const ObjectPtr neuron = make_object("PoissonSpiking", {{"base_type", base}, {"amplitude", 2}});
    CHECK(probeable(*neuron) == std::vector<std::string>{"output", "input", "adaptation", "rate_out"});
    CHECK(spike_height(*neuron, 0.001) == 2000);
    CHECK(rates(neuron) == rates(base));
    CHECK(stages(neuron).at(1).needs_uniform);
}

TEST_CASE("LIF's small arguments have no bound if it starts above the threshold") {
    CHECK(stages(make_object("LIF"))[0].function.small_argument_bound == 0.001 / 0.02);
    const ValueMap high{{"voltage", Array::vector({0, 1.5})}};
    CHECK(std::isinf(stages(make_object("LIF", {{"initial_state", high}}))[0].function.small_argument_bound));
}

TEST_CASE("Rate curves match Nengo") {
    check_near(rates(make_object("LIF")), {0, 0, 7.13393485353, 154.7299947551, 373.4086675941});
    check_near(rates(make_object("RectifiedLinear", {{"amplitude", 2}})), {0, 2, 2.002, 10, 60});
    check_near(rates(make_object("Sigmoid")), {107.576568548, 292.423431452, 292.5020580514, 397.3228596303, 400});
    check_near(rates(make_object("Tanh")), {-304.6376623823, 304.6376623823, 304.8055242204, 399.963681705, 400});
    check_near(rates(make_object("Izhikevich")), {0, 0, 0, 9, 63});
}

TEST_CASE("The vectorised logarithm is accurate everywhere") {
    double worst = 0;
    for (double x = 1e-30; x < 1e30; x *= 1.01) {
        worst = std::max(worst, std::abs(vector_math::log1p(x) / std::log1p(x) - 1));
        worst = std::max(worst, std::abs(vector_math::log(x) / std::log(x) - 1));
    }
    CHECK(worst < 1e-15);
}

TEST_CASE("Gains and biases match Nengo, and give the tuning back") {
    check_near(gains_then_biases(make_object("LIF")), {4.911830703672, 38.0615077543, 3.455915351836, -14.22460310172});
    check_near(gains_then_biases(make_object("Sigmoid")),
               {0.1337804636414, 3.243183581759, 0.06689023182072, -1.297273432704});
    check_near(gains_then_biases(make_object("Tanh")),
               {0.4122542090496, 2.256708500919, 0.2061271045248, -0.9026834003674});
    check_near(gains_then_biases(make_object("Izhikevich")),
               {66.53288888889, 291.8304761905, 36.86644444444, -113.1321904762});
    for (const char* name : {"LIF", "RectifiedLinear", "Sigmoid", "Tanh"}) {
        const Numbers both = gains_then_biases(make_object(name));
        const Tuning back = tuning(*make_object(name), std::span(both).first(2), std::span(both).last(2));
        check_near(back.max_rates, {220, 350});
        check_near(back.intercepts, {-0.5, 0.4});
    }
}

TEST_CASE("Tuning ignores the amplitude, and a silent neuron has no rate") {
    for (const char* name : {"LIF", "RectifiedLinear"}) {
        const ObjectPtr neuron = make_object(name, {{"amplitude", 0.25}});
        const Numbers both = gains_then_biases(neuron);
        check_near(tuning(*neuron, std::span(both).first(2), std::span(both).last(2)).max_rates, {220, 350});
        CHECK(tuning(*neuron, Numbers{1}, Numbers{-3}).max_rates == Numbers{0});
    }
}

TEST_CASE("An error about tuning carries its field") {
    const auto field = [](const char* type, const Numbers& max_rates, const Numbers& intercepts) {
        try {
            gain_bias(*make_object(type), max_rates, intercepts);
        } catch (const Error& error) {
            return error.problems().front().field;
        }
        return std::string();
    };
    CHECK(field("LIF", {600}, {0}) == "max_rates");
    CHECK(field("LIF", {100}, {1}) == "intercepts");
    CHECK(field("Izhikevich", {2000}, {0}) == "max_rates");
}

TEST_CASE("Impossible tuning is explained") {
    CHECK_THROWS_WITH(gains_then_biases(make_object("LIF"), {100, 600}), Contains("always fire below 500 Hz"));
    CHECK_THROWS_WITH(gains_then_biases(make_object("LIF"), {100, 100}, {0, 1}), Contains("keep intercepts below 1"));
    CHECK_THROWS_WITH(gains_then_biases(make_object("LIF"), {100, -5}), Contains("-5 Hz from neuron 1"));
    CHECK_THROWS_WITH(gains_then_biases(make_object("Sigmoid"), {150, 300}), Contains("already fire at 200 Hz"));
    CHECK_THROWS_WITH(gains_then_biases(make_object("Izhikevich"), {100, 2000}), Contains("never fire that fast"));
}

TEST_CASE("A type from equations is measured, with a parameter for each neuron") {
    // The 1000 steps that count fall short of the steady output by half a step's worth in all.
    const double share = 0.9995;
    const ObjectPtr neuron = lagging_neuron(Array::vector({10, 20}));
    check_near(rates(neuron, {1, 1, -1, 3}, 2), {10 * share, 20 * share, 0, 60 * share});
    check_near(gains_then_biases(neuron, {50, 50}, {0, 0.5}), {5 / share, 5 / share, 0, -2.5 / share});
}

TEST_CASE("AdaptiveLIF steps as in Nengo") {
    host::AdaptiveLifState state{0.3, 0, 0};
    double total = 0;
    for (int step = 0; step < 60; ++step)
        total += host::adaptive_lif_step({0.1, 0.01, 0.02, 0.002, 0, 1}, &state, 4, 0.001);
    CHECK(total == 7000);
    check_near({state.voltage, state.refractory_time, state.adaptation},
               {0.6277065920604, -0.002997242911558, 0.5220262709895});
}

TEST_CASE("Random spike counts have the right mean and variance") {
    const double mean = GENERATE(0.0, 0.05, 3.25, 31.5, 32.5, 4000.25);
    constexpr int draws = 40000;
    double sum = 0, squares = 0, rounded_sum = 0;
    for (int i = 0; i < draws; ++i) {
        const double chance = (i + 0.5) / draws;
        host::PoissonSpikingState poisson{};
        host::StochasticSpikingState stochastic{};
        const double spikes = host::poisson_spiking_step({1}, &poisson, mean, chance, 1);
        sum += spikes;
        squares += (spikes - mean) * (spikes - mean);
        rounded_sum += host::stochastic_spiking_step({1}, &stochastic, -mean, chance, 1);
    }
    CHECK(sum / draws == Approx(mean).epsilon(5e-4));
    CHECK(squares / draws == Approx(mean).epsilon(2e-3));
    CHECK(rounded_sum / draws == Approx(-mean));
}

TEST_CASE("Rules give one weight's change") {
    CHECK(host::bcm_change({2}, 100, 5, 3, 7, 0.5) == 5 * (5 - 3) * 7);
    CHECK(host::oja_change({2, 3}, 4, 5, 7, 0.5) == 5 * 7 - 3 * 25 * 4);
    CHECK(host::voja_change({2}, 4, 0.5, 5, 3, 7, 0.5) == 1.5 * 5 * (3 * 7 - 4));
    CHECK(rule_function(*make_object("PES"), 50, 0.001).parameters.at(0).values->values[0] == Approx(-2e-9).scale(0));
}
