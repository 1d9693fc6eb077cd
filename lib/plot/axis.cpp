#include "plot/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace nefsim::plot {

double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= least) return factor * power;
    }
    return 10 * power;
}

namespace {

/// Ten digits hide the error of a product such as 3 x 0.1.
std::string number_label(double value) {
    const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 1e7);
    if (is_plain) return fmt::format("{:.10g}", value + 0.0);
    const int exponent = static_cast<int>(std::floor(std::log10(std::abs(value)) + 1e-12));
    return fmt::format("{:.10g}e{}", value / std::pow(10, exponent), exponent);
}

std::vector<double> multiples(double low, double high, std::size_t most, double least_step) {
    const auto count = static_cast<double>(most);
    const double step = std::max(round_step(high / count - low / count), least_step);
    std::vector<double> values;
    for (double i = std::ceil(low / step - 1e-9); i <= high / step + 1e-9 && values.size() <= most; ++i) {
        values.push_back(i * step);
    }
    return values;
}

}  // namespace

Axis Axis::around(std::string label, double least, double greatest, Kind kind) {
    constexpr double margin = 0.05;
    if (least > greatest) return {std::move(label)};
    if (kind == Kind::logarithmic) {
        const double factor = std::pow(greatest, margin) / std::pow(least, margin);
        return {std::move(label), least / factor, std::min(greatest * factor, DBL_MAX), kind};
    }
    const double size = std::max(std::abs(least), std::abs(greatest));
    double room = std::max(margin * greatest - margin * least, 1e-6 * size);
    if (least == greatest) room = kind == Kind::whole ? 1 : 0.1 * size;
    if (room < DBL_MIN) room = 1;
    return {std::move(label), std::max(least - room, -DBL_MAX), std::min(greatest + room, DBL_MAX), kind};
}

Axis Axis::counting(std::string label, std::size_t count) {
    return {std::move(label), -0.5, static_cast<double>(std::max<std::size_t>(count, 1)) - 0.5, Kind::whole};
}

Axis Axis::naming(std::string label, std::vector<std::string> categories) {
    Axis axis = counting(std::move(label), categories.size());
    axis.kind = Kind::categories;
    axis.categories = std::move(categories);
    return axis;
}

double Axis::share(double value) const {
    if (kind == Kind::logarithmic) return (std::log(value) - std::log(low)) / (std::log(high) - std::log(low));
    return (value / 2 - low / 2) / (high / 2 - low / 2);  // halves cannot overflow
}

std::size_t Axis::part(double value, std::size_t count) const {
    const double place = share(value) * static_cast<double>(count);
    return place > 0 ? static_cast<std::size_t>(std::min(place, static_cast<double>(count - 1))) : 0;
}

std::vector<Tick> Axis::ticks(std::size_t most) const {
    std::vector<Tick> ticks;
    if (kind == Kind::logarithmic) {
        const bool is_short = 3 * (std::log10(high) - std::log10(low)) < static_cast<double>(most);
        for (const double exponent : multiples(std::log10(low) - 1, std::log10(high), most, 1)) {
            for (const double factor : {1, 2, 5}) {
                const double value = factor * std::pow(10, exponent);
                if ((is_short || factor == 1) && low <= value && value <= high)
                    ticks.push_back({value, number_label(value)});
            }
        }
        return ticks;
    }
    for (const double value : multiples(low, high, most, kind == Kind::linear ? 0 : 1)) {
        const bool is_named = kind == Kind::categories;
        if (is_named && categories.empty()) break;
        ticks.push_back({value, is_named ? categories.at(static_cast<std::size_t>(value)) : number_label(value)});
    }
    return ticks;
}

}  // namespace nefsim::plot
