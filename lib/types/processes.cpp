// The built-in processes: for each its check and its operators, then the entries.
#include "types/processes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "expr/program.hpp"
#include "types/catalog.hpp"
#include "types/distributions.hpp"
#include "types/synapses.hpp"

namespace nefsim::types {

/// Where a process puts its operators, which are all of one size and for one member.
struct ProcessSite {
    ir::Graph& graph;
    ir::MemberId member;
    std::uint32_t size;
    std::uint32_t seed;
    Memo* memo;

    template <class Operator>
    ir::SignalId add(Operator op) const {
        const ir::SignalId output = graph.add_signal(size);
        if constexpr (std::is_same_v<Operator, ir::Expression>) {
            op.outputs = {output};
        } else {
            op.output = output;
        }
        graph.add(std::move(op), member);
        return output;
    }
};

struct ProcessModel {
    Behaviour<ir::SignalId(const Object&, const ProcessSite&)> produce;
    std::size_t (*size)(const Object&) = nullptr;  // if its data fix it
    bool spikes = false;
};

namespace {

using namespace fields;

ir::SignalId scaled_noise(const Object& process, const ProcessSite& site, double scale) {
    ir::Noise noise = noise_law(*process.object("dist"), site.size);
    noise.seed = site.seed;
    noise.scale = scale;
    return site.add(std::move(noise));
}

ir::SignalId white_noise(const Object& process, const ProcessSite& site) {
    return scaled_noise(process, site, process.flag("scale") ? 1 / std::sqrt(site.graph.dt) : 1);
}

ir::SignalId filtered_noise(const Object& process, const ProcessSite& site) {
    const ir::SignalId white = white_noise(process, site);
    return site.add(ir::Filter{discretize(*process.object("synapse"), site.graph.dt), site.graph.whole(white)});
}

ir::SignalId brown_noise(const Object& process, const ProcessSite& site) {
    const ir::SignalId white = scaled_noise(process, site, std::sqrt(site.graph.dt));
    const ir::StateSpace running_sum{.a = {0}, .b = {1}, .c = {1}, .d = 1};
    return site.add(ir::Filter{running_sum, site.graph.whole(white)});
}

Verdict check_white_signal(const Object& signal) {
    const double lowest = 1 / signal.number("period");
    if (signal.number("high") >= lowest) return {};
    return Complaint{"high", fmt::format("is {} Hz, which leaves no signal\nwith a period of {} s the lowest frequency "
                                         "is {:g} Hz\nraise high or period",
                                         signal.number("high"), signal.number("period"), lowest)};
}

ir::SignalId white_signal(const Object& process, const ProcessSite& site) {
    const auto make = [&] { return share(white_signal_table(process, site.size, site.graph.dt, site.seed)); };
    const auto bytes = [](const ArrayPtr& table) { return table->size() * sizeof(double); };
    const Digest key = Digest(process.digest).add(site.size).add(site.graph.dt).add(site.seed);
    return site.add(ir::PeriodicTable{site.memo ? site.memo->get<ArrayPtr>(key, make, bytes) : make()});
}

std::size_t item_size(const Object& process) {
    return process.array("inputs")->size() / process.array("inputs")->rows();
}

ir::SignalId present_input(const Object& process, const ProcessSite& site) {
    const Array& inputs = *process.array("inputs");
    // After 10^9 items, rounding outgrows the 1e-7 that keeps a change of item in its step.
    const double shortened = process.number("presentation_time") * (1 - 1e-15);
    const expr::Scope scope = expr::scope_of({{"inputs", share({{inputs.rows(), site.size}, inputs.values})},
                                              {"count", share(Array::scalar(static_cast<double>(inputs.rows())))},
                                              {"presentation_time", share(Array::scalar(shortened))},
                                              {"dt", share(Array::scalar(site.graph.dt))}});
    return site.add(ir::Expression{
        .program = expr::compile("inputs[floor((t - dt) / presentation_time + 1e-7) % count]", {}, scope)});
}

Verdict check_piecewise(const Object& piecewise) {
    const std::string& interpolation = piecewise.word("interpolation");
    const std::size_t needed = interpolation == "cubic" ? 4 : interpolation == "quadratic" ? 3 : 1;
    const std::size_t knots = piecewise.array("data")->rows();
    if (knots >= needed) return {};
    return Complaint{"data",
                     fmt::format("needs {} times for {} interpolation, but has {}", needed, interpolation, knots)};
}

std::size_t knot_size(const Object& process) { return process.array("data")->columns() - 1; }

ir::SignalId poisson_spikes(const Object& process, const ProcessSite& site) {
    Array means = *process.array("rate");
    for (double& mean : means.values) {
        if ((mean *= site.graph.dt) <= ir::PoissonSpikes::largest_mean) continue;
        throw Error(process.where,
                    fmt::format("rate gives {:g} spikes in a step, and the most is {:g}\nrates are in Hz", mean,
                                ir::PoissonSpikes::largest_mean));
    }
    return site.add(ir::PoissonSpikes{share(std::move(means)), site.seed});
}

std::size_t rate_count(const Object& process) {
    return process.array("rate")->size() > 1 ? process.array("rate")->size() : 0;
}

Verdict check_spike_train(const Object& train) {
    const Array& events = *train.array("events");
    if (events.columns() == 2) return {};
    return Complaint{"events",
                     "must have a row with a time and an index for each spike, but is " + describe(events.shape)};
}

ir::SignalId spike_train(const Object& process, const ProcessSite& site) {
    const Array& events = *process.array("events");
    ir::SpikeTrain train;
    for (std::size_t i = 0; i < events.rows(); ++i) {
        const double step = std::nearbyint(events(i, 0) / site.graph.dt), index = events(i, 1);
        if (index < 0 || index >= site.size || index != std::floor(index)) {
            throw Error(process.where,
                        fmt::format("events has the index {} in its row {}\neach row is a time and then a "
                                    "whole number from 0 to below the \"size_out\" of {}\n"
                                    "\"columns\" beside \"file\" takes them by their headings, in any order",
                                    index, i, site.size));
        }
        if (step < 1) {
            throw Error(process.where,
                        fmt::format("events has a spike at {} s in its row {}\nthe first step is at dt = {} s",
                                    events(i, 0), i, site.graph.dt));
        }
        train.steps.push_back(static_cast<std::uint64_t>(std::min(step, 0x1p63)));
        train.elements.push_back(static_cast<std::uint32_t>(index));
    }
    return site.add(std::move(train));
}

ir::SignalId piecewise(const Object& process, const ProcessSite& site) {
    return site.add(piecewise_operator(process, site.graph.dt));
}

}  // namespace

void add_processes(Catalog& catalog) {
    const auto add = [&](Type type, ProcessModel model) {
        type.process = std::make_shared<const ProcessModel>(std::move(model));
        type.fields.push_back(whole("seed", none, from_to(0, UINT32_MAX), "If null, it follows from noise_seed"));
        catalog.add(Category::process, std::move(type));
    };
    const Field dist = object("dist", catalog.make("Gaussian", {{"mean", 0}, {"std", 1}}), Category::distribution,
                              "What each step draws from");
    const Field scale =
        flag("scale", true, "Whether to divide by sqrt(dt), so that the integral does not depend on dt");

    add({.name = "WhiteNoise", .description = "A fresh sample in each step.", .fields = {dist, scale}},
        {.produce = white_noise});
    add({.name = "FilteredNoise",
         .description = "White noise through a filter.",
         .fields = {object("synapse", catalog.make("Lowpass", {{"tau", 0.005}}), Category::synapse, "The filter"), dist,
                    scale}},
        {.produce = filtered_noise});
    add({.name = "BrownNoise", .description = "The integral of white noise: a random walk.", .fields = {dist}},
        {.produce = brown_noise});
    add({.name = "WhiteSignal",
         .description = "A repeating random signal with equal power at all frequencies up to a limit.",
         .fields = {number("period", required, above(0), "The seconds after which it repeats"),
                    number("high", required, above(0), "The limit in Hz, from 1 / period to 0.5 / dt"),
                    number("rms", 0.5, at_least(0), "The expected root mean square"),
                    number("y0", none, any, "If given, the signal starts where it is nearest to this value")},
         .check = check_white_signal},
        {.produce = white_signal});
    add({.name = "PresentInput",
         .description = "Shows each of some items in turn, and then starts again.",
         .fields = {array("inputs", required, {1, 8}, "The items, along the first axis"),
                    number("presentation_time", required, above(0), "The seconds for each")}},
        {.produce = present_input, .size = item_size});
    add({.name = "Piecewise",
         .description = "Values given at some times. It is 0 before the first time, and also after the last unless the "
                        "interpolation is zero.",
         .fields = {of_kind(FieldKind::knots, "data", required,
                            "An object from times to values, or a matrix whose first column is the time"),
                    word("interpolation", {"zero", "nearest", "linear", "slinear", "quadratic", "cubic"},
                         "What lies between the times; zero holds each value until the next")},
         .check = check_piecewise},
        {.produce = piecewise, .size = knot_size});
    add({.name = "PoissonSpikes",
         .description = "A Poisson number of spikes in each step, each of the height 1 / dt.",
         .fields = {array("rate", required, {0, 1}, "In Hz: one number, or one for each output", at_least(0))}},
        {.produce = poisson_spikes, .size = rate_count, .spikes = true});
    add({.name = "SpikeTrain",
         .description = "Given spikes, each of the height 1 / dt in the step that is nearest to its time.",
         .fields = {array("events", required, {2, 2},
                          "A row for each spike, in any order: its time, and the index of its output")},
         .check = check_spike_train},
        {.produce = spike_train, .spikes = true});
    // It needs no behaviour, since the reader makes a Piecewise of it.
    catalog.add(Category::process,
                {.name = "Pointers",
                 .description = "Semantic pointers, each held from its time until the next. It is 0 before the first.",
                 .fields = {of_kind(FieldKind::pointers, "data", required,
                                    "An object from times to constant pointer expressions")}});
}

std::optional<std::size_t> process_size(const Object& process) {
    const auto size = process.type->process->size;
    return size && size(process) > 0 ? std::optional(size(process)) : std::nullopt;
}

bool gives_spikes(const Object& process) { return process.type->process->spikes; }

ir::SignalId add_process(ir::Graph& graph, ir::MemberId member, const Object& process, std::uint32_t size,
                         std::uint32_t default_seed, Memo* memo) {
    if (const std::size_t own_size = process_size(process).value_or(size); own_size != size) {
        throw Error(process.where,
                    fmt::format("{} gives {}, but must give {}", process.name(), describe({own_size}), size));
    }
    const std::uint32_t seed =
        process.is_set("seed") ? static_cast<std::uint32_t>(process.count("seed")) : default_seed;
    const ir::SignalId output = process.type->process->produce(process, {graph, member, size, seed, memo});
    if (gives_spikes(process)) graph.set_type(output, ir::Type::spikes, 1 / graph.dt);
    return output;
}

}  // namespace nefsim::types
