#include "numerics/polar_angle.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <map>
#include <mutex>
#include <numbers>

#include "support/linspace.hpp"

namespace nefsim::numerics {
namespace {

constexpr boost::math::policies::policy<boost::math::policies::promote_double<false>> in_double;

UnitInterpolant matched_table(std::size_t m) {
    std::vector<std::pair<double, double>> points;
    for (const double probability : linspace(0, 1, 40)) {
        points.emplace_back(probability, squared_sine_quantile(m, probability));
    }
    for (const double value : linspace(1e-16, 1 - 1e-7, 160)) {
        points.emplace_back(boost::math::ibeta(static_cast<double>(m) / 2, 0.5, value, in_double), value);
    }
    std::ranges::sort(points);
    std::vector<double> probabilities, values;
    for (const auto& [probability, value] : points) {
        probabilities.push_back(probability);
        values.push_back(value);
    }
    return {std::move(probabilities), std::move(values)};
}

/// Integrates the angle's density, sin^(m - 1), over the band around the equator that holds all but 1e-9 of it.
UnitInterpolant integrated_table(std::size_t m) {
    constexpr std::size_t count = 512;
    const double band = 6.2 / std::sqrt(static_cast<double>(m));
    const std::vector<double> angles = linspace(std::numbers::pi / 2 - band, std::numbers::pi / 2, count);
    std::vector<double> probabilities(count), values(count);
    double last_density = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const double sine = std::sin(angles[i]);
        const double density = std::pow(sine, static_cast<double>(m - 1));
        if (i > 0) probabilities[i] = probabilities[i - 1] + last_density + density;
        values[i] = sine * sine;
        last_density = density;
    }
    const double total = probabilities.back();
    for (double& probability : probabilities) probability /= total;
    return {std::move(probabilities), std::move(values)};
}

}  // namespace

double squared_sine_quantile(std::size_t m, double probability) {
    return boost::math::ibeta_inv(static_cast<double>(m) / 2, 0.5, probability, in_double);
}

const UnitInterpolant& squared_sine_table(std::size_t m) {
    static std::mutex mutex;
    static std::map<std::size_t, UnitInterpolant> tables;
    const std::lock_guard lock(mutex);
    auto found = tables.find(m);
    if (found == tables.end()) {
        found = tables.emplace(m, m <= largest_matched_sphere ? matched_table(m) : integrated_table(m)).first;
    }
    return found->second;
}

}  // namespace nefsim::numerics
