// The built-in neuron types. A new one is a file in kernels/neurons and an entry here.
#include <fmt/format.h>

#include <algorithm>

#include "types/host_model.hpp"
#include "types/rate_curves.hpp"

namespace nefsim::types {

// The files whose functions give rate curves.
namespace host {
#include "kernels/neurons/izhikevich.cl"
#include "kernels/neurons/lif_rate.cl"
#include "kernels/neurons/rectified_linear.cl"
#include "kernels/neurons/sigmoid.cl"
#include "kernels/neurons/tanh.cl"
}  // namespace host

namespace {

using namespace fields;

Type with_initial_state(Type type) {
    type.fields.push_back(of_kind(FieldKind::states, "initial_state", none,
                                  "From the name of a state to its first value: a number, a vector or a distribution"));
    type.check = check_neuron;
    return type;
}

void check_below_refractory_limit(const Object& neuron, std::span<const double> rates) {
    const double tau_ref = neuron.number("tau_ref");
    const double highest = std::ranges::max(rates);
    if (tau_ref == 0 || highest < 1 / tau_ref) return;
    throw bad_tuning(neuron, "max_rates",
                     fmt::format("asks for rates up to {:g} Hz\n{} neurons with tau_ref = {} s always "
                                 "fire below {:g} Hz\nlower max_rates, or set tau_ref below {:g} s",
                                 highest, neuron.name(), tau_ref, 1 / tau_ref, 1 / highest));
}

void lif_currents(const Object& neuron, std::span<double> rates) {
    check_below_refractory_limit(neuron, rates);
    const double tau_rc = neuron.number("tau_rc");
    const double tau_ref = neuron.number("tau_ref");
    for (double& rate : rates) rate = 1 / (1 - std::exp((tau_ref - 1 / rate) / tau_rc));
}

/// A voltage that starts at or below the threshold crosses it within the step, which bounds the logarithm's argument.
double lif_argument_bound(const Object& neuron, const std::vector<ir::NamedValues>& state, double dt) {
    const bool starts_above = std::ranges::max(state.front().values->values) > 1;
    return starts_above ? std::numeric_limits<double>::infinity() : dt / neuron.number("tau_rc");
}

void sigmoid_currents(const Object& neuron, std::span<double> rates) {
    check_below_refractory_limit(neuron, rates);
    const double tau_ref = neuron.number("tau_ref");
    if (const double lowest = std::ranges::min(rates); lowest <= 0.5 / tau_ref) {
        throw bad_tuning(neuron, "max_rates",
                         fmt::format("asks for rates down to {:g} Hz\nSigmoid neurons with tau_ref = "
                                     "{} s already fire at {:g} Hz at their intercept\nraise max_rates or tau_ref",
                                     lowest, tau_ref, 0.5 / tau_ref));
    }
    for (double& rate : rates) rate = -std::log(1 / (tau_ref * rate) - 1);
}

void tanh_currents(const Object& neuron, std::span<double> rates) {
    check_below_refractory_limit(neuron, rates);
    const double tau_ref = neuron.number("tau_ref");
    for (double& rate : rates) rate = std::atanh(rate * tau_ref);
}

void base_rates(const Object& wrapper, std::span<double> currents, std::size_t n_neurons) {
    currents_to_rates(*wrapper.object("base_type"), currents, n_neurons);
}

}  // namespace

void add_neuron_types(Catalog& catalog) {
    const auto add = [&](Type type, NeuronModel model) {
        type.neuron = std::make_shared<const NeuronModel>(std::move(model));
        catalog.add(Category::neuron, with_initial_state(std::move(type)));
    };
    const Field amplitude = number("amplitude", 1, above(0), "Multiplies the output");
    const StateStart random_voltage{"voltage", catalog.make("Uniform", {{"low", 0}, {"high", 1}})};

    const Field tau_rc = number("tau_rc", 0.02, above(0), "The membrane's time constant in seconds");
    const Field tau_ref = number("tau_ref", 0.002, at_least(0), "The refractory period in seconds");
    const Field min_voltage = number("min_voltage", 0, at_most(0), "The floor of the voltage");
    const Field tau_n = number("tau_n", 1, above(0), "The adaptation's time constant in seconds");
    const Field inc_n = number("inc_n", 0.01, at_least(0), "The steady adaptation for each Hz of output");
    const auto lif_rates = rates_by_formula<host::lif_rate>({tau_rc, tau_ref, amplitude});
    const InverseFormula lif_inverse{.currents = lif_currents, .threshold = 1};

    add({.name = "LIF",
         .description = "Leaky integrate-and-fire: tau_rc dv/dt = J - v, with a spike and a reset to 0 when v "
                        "passes 1.",
         .fields = {tau_rc, tau_ref, min_voltage, amplitude}},
        {.files = {"lif.cl"},
         .state = {random_voltage, {"refractory_time", 0}},
         .spikes = true,
         .state_is_bounded = true,
         .small_argument_bound = lif_argument_bound,
         .rates = lif_rates,
         .inverse = lif_inverse});
    add({.name = "LIFRate",
         .description = "The steady rate of LIF: 1 / (tau_ref + tau_rc ln(1 + 1 / (J - 1))) above J = 1.",
         .fields = {tau_rc, tau_ref, amplitude}},
        {.files = {"lif_rate.cl"}, .rates = lif_rates, .inverse = lif_inverse});
    add({.name = "AdaptiveLIF",
         .description = "LIF, less a current that follows its own output. Decoders ignore that current.",
         .fields = {tau_n, inc_n, tau_rc, tau_ref, min_voltage, amplitude}},
        {.files = {"lif.cl", "adaptation.cl", "adaptive_lif.cl"},
         .state = {random_voltage, {"refractory_time", 0}, {"adaptation", 0}},
         .spikes = true,
         .small_argument_bound = lif_argument_bound,
         .rates = lif_rates,
         .inverse = lif_inverse});
    add({.name = "AdaptiveLIFRate",
         .description = "LIFRate, less a current that follows its own output. Decoders ignore that current.",
         .fields = {tau_n, inc_n, tau_rc, tau_ref, amplitude}},
        {.files = {"lif_rate.cl", "adaptation.cl", "adaptive_lif_rate.cl"},
         .state = {{"adaptation", 0}},
         .rates = lif_rates,
         .inverse = lif_inverse});

    const Field shortest_period = number("tau_ref", 0.0025, above(0), "One over the highest rate, in seconds");
    const auto rectified = rates_by_formula<host::rectified_linear_rate>({amplitude});
    const InverseFormula unchanged{.currents = [](const Object& /*neuron*/, std::span<double> /*rates*/) {}};

    add({.name = "RectifiedLinear", .description = "The rate max(J, 0).", .fields = {amplitude}},
        {.files = {"rectified_linear.cl"}, .rates = rectified, .inverse = unchanged});
    add({.name = "SpikingRectifiedLinear",
         .description = "Evenly spaced spikes at the rate max(J, 0), several in a step if need be.",
         .fields = {amplitude}},
        {.files = {"whole_spikes.cl", "spiking_rectified_linear.cl"},
         .state = {random_voltage},
         .spikes = true,
         .rates = rectified,
         .inverse = unchanged});
    add({.name = "Sigmoid", .description = "The rate 1 / (tau_ref (1 + exp(-J))).", .fields = {shortest_period}},
        {.files = {"sigmoid.cl"},
         .rates = rates_by_formula<host::sigmoid_rate>({shortest_period}),
         .inverse = {.currents = sigmoid_currents, .bias_from_top = true}});
    add({.name = "Tanh",
         .description = "The rate tanh(J) / tau_ref, which can be negative.",
         .fields = {shortest_period}},
        {.files = {"tanh.cl"},
         .rates = rates_by_formula<host::tanh_rate>({shortest_period}),
         .inverse = {.currents = tanh_currents}});

    add({.name = "Izhikevich",
         .description = "Izhikevich's quadratic model with a recovery variable. Its rate curve is measured.",
         .fields = {number("tau_recovery", 0.02, at_least(0), "The speed of recovery, per millisecond (a)"),
                    number("coupling", 0.2, at_least(0), "How much recovery follows the voltage (b)"),
                    number("reset_voltage", -65, any, "The voltage after a spike, in millivolts (c)"),
                    number("reset_recovery", 8, any, "What a spike adds to the recovery (d)")}},
        {.files = {"izhikevich.cl"},
         .state = {random_voltage, {"recovery", 0}},
         .spikes = true,
         .rates = rates_by_running<host::izhikevich_step>});

    const std::vector<Field> wrapper{
        object("base_type", required, Category::neuron, "Turns the current into a rate"),
        number("amplitude", 1, above(0), "Multiplies the output. Decoders do not make up for it")};
    const StateStart rate_out{"rate_out", {}};

    add({.name = "RegularSpiking", .description = "Evenly spaced spikes at another type's rate.", .fields = wrapper},
        {.files = {"whole_spikes.cl", "regular_spiking.cl"},
         .state = {random_voltage, rate_out},
         .spikes = true,
         .rates = base_rates});
    add({.name = "StochasticSpiking",
         .description = "Spikes at another type's rate, with each step's count rounded up or down by chance.",
         .fields = wrapper},
        {.files = {"stochastic_spiking.cl"},
         .state = {rate_out},
         .spikes = true,
         .needs_uniform = true,
         .rates = base_rates});
    add({.name = "PoissonSpiking", .description = "A Poisson process at another type's rate.", .fields = wrapper},
        {.files = {"poisson_spiking.cl"},
         .state = {rate_out},
         .spikes = true,
         .needs_uniform = true,
         .rates = base_rates});

    catalog.add(Category::neuron,
                {.name = "Direct",
                 .description = "No neurons: the ensemble passes its input on, and functions of it are exact."});
}

const Type& neuron_from_equations() {
    static const Type type = with_initial_state({.name = "neuron type from equations", .category = Category::neuron});
    return type;
}

}  // namespace nefsim::types
