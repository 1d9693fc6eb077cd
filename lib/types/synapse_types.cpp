#include "types/synapse_types.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "types/catalog.hpp"

namespace nefsim::types {
namespace {

using namespace fields;

std::vector<double> without_leading(std::vector<double> coefficients, double negligible) {
    const auto first = std::ranges::find_if(coefficients, [&](double c) { return std::abs(c) > negligible; });
    coefficients.erase(coefficients.begin(), first);
    return coefficients;
}

Verdict check_linear_filter(const Object& filter) {
    const auto [numerator, denominator] = transfer_function(filter);
    if (denominator.empty()) return Complaint{"den", "must not be all zero"};
    if (numerator.size() > denominator.size()) {
        return Complaint{"num", fmt::format("has degree {}, but den has degree {}\nsuch a filter would need future "
                                            "input\nadd poles to den, or shorten num",
                                            numerator.size() - 1, denominator.size() - 1)};
    }
    if (filter.flag("analog") && filter.word("method") == "gbt") {
        return Complaint{"method",
                         "cannot be \"gbt\", since there is no field for its weight\nuse \"euler\" (weight "
                         "0), \"bilinear\" (1/2) or \"backward_diff\" (1)"};
    }
    return {};
}

}  // namespace

TransferFunction transfer_function(const Object& linear_filter) {
    std::vector<double> numerator = linear_filter.array("num")->values;
    std::vector<double> denominator = without_leading(linear_filter.array("den")->values, 0);
    if (denominator.empty()) return {};
    const double leading = denominator.front();
    for (double& c : numerator) c /= leading;
    for (double& c : denominator) c /= leading;
    return {without_leading(std::move(numerator), 1e-14), std::move(denominator)};
}

void add_synapses(Catalog& catalog) {
    const auto add = [&](Type type) { catalog.add(Category::synapse, std::move(type)); };
    const Field tau = number("tau", required, at_least(0), "The time constant in seconds; 0 passes the input on");

    add({.name = "Lowpass", .description = "An exponential decay: 1 / (tau s + 1).", .fields = {tau}});
    add({.name = "Alpha", .description = "A rise and a decay: 1 / (tau s + 1)^2.", .fields = {tau}});
    add({.name = "LinearFilter",
         .description = "Any rational transfer function.",
         .fields = {array("num", required, {1, 1}, "The numerator's coefficients, the highest power first"),
                    array("den", required, {1, 1}, "The denominator's coefficients, the highest power first"),
                    flag("analog", true, "Whether these are powers of s, not of z"),
                    word("method", {"zoh", "euler", "bilinear", "backward_diff", "gbt"},
                         "How an analog filter is made discrete; gbt is refused")},
         .check = check_linear_filter});
    add({.name = "Triangle",
         .description = "A moving average whose weights fall in a straight line with age.",
         .fields = {number("t", required, at_least(0), "The length of the window in seconds")}});
}

}  // namespace nefsim::types
