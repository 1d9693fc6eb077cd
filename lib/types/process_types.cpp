#include <fmt/format.h>

#include "types/catalog.hpp"

namespace nefsim::types {
namespace {

using namespace fields;

Verdict check_white_signal(const Object& signal) {
    const double lowest = 1 / signal.number("period");
    if (signal.number("high") >= lowest) return {};
    return Complaint{"high", fmt::format("is {} Hz, which leaves no signal\nwith a period of {} s the lowest frequency "
                                         "is {:g} Hz\nraise high or period",
                                         signal.number("high"), signal.number("period"), lowest)};
}

Verdict check_piecewise(const Object& piecewise) {
    const std::string& interpolation = piecewise.word("interpolation");
    const std::size_t needed = interpolation == "cubic" ? 4 : interpolation == "quadratic" ? 3 : 1;
    const std::size_t knots = piecewise.array("data")->rows();
    if (knots >= needed) return {};
    return Complaint{"data",
                     fmt::format("needs {} times for {} interpolation, but has {}", needed, interpolation, knots)};
}

}  // namespace

std::optional<std::size_t> process_size(const Object& process) {
    if (process.is("Piecewise")) return process.array("data")->columns() - 1;
    if (process.is("PresentInput")) return process.array("inputs")->size() / process.array("inputs")->rows();
    return {};
}

void add_processes(Catalog& catalog) {
    const auto add = [&](Type type) {
        type.fields.push_back(whole("seed", none, from_to(0, UINT32_MAX), "If null, it follows from noise_seed"));
        catalog.add(Category::process, std::move(type));
    };
    const Field dist = object("dist", catalog.make("Gaussian", {{"mean", 0}, {"std", 1}}), Category::distribution,
                              "What each step draws from");
    const Field scale =
        flag("scale", true, "Whether to divide by sqrt(dt), so that the integral does not depend on dt");

    add({.name = "WhiteNoise", .description = "A fresh sample in each step.", .fields = {dist, scale}});
    add({.name = "FilteredNoise",
         .description = "White noise through a filter.",
         .fields = {object("synapse", catalog.make("Lowpass", {{"tau", 0.005}}), Category::synapse, "The filter"), dist,
                    scale}});
    add({.name = "BrownNoise", .description = "The integral of white noise: a random walk.", .fields = {dist}});
    add({.name = "WhiteSignal",
         .description = "A repeating random signal with equal power at all frequencies up to a limit.",
         .fields = {number("period", required, above(0), "The seconds after which it repeats"),
                    number("high", required, above(0), "The limit in Hz, from 1 / period to 0.5 / dt"),
                    number("rms", 0.5, at_least(0), "The expected root mean square"),
                    number("y0", none, any, "If given, the signal starts where it is nearest to this value")},
         .check = check_white_signal});
    add({.name = "PresentInput",
         .description = "Shows each of some items in turn, and then starts again.",
         .fields = {array("inputs", required, {1, 8}, "The items, along the first axis"),
                    number("presentation_time", required, above(0), "The seconds for each")}});
    add({.name = "Piecewise",
         .description = "Values given at some times. It is 0 before the first time, and also after the last unless the "
                        "interpolation is zero.",
         .fields = {of_kind(FieldKind::knots, "data", required,
                            "An object from times to values, or a matrix whose first column is the time"),
                    word("interpolation", {"zero", "nearest", "linear", "slinear", "quadratic", "cubic"},
                         "What lies between the times; zero holds each value until the next")},
         .check = check_piecewise});
}

}  // namespace nefsim::types
