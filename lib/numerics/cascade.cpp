#include "numerics/cascade.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "numerics/linear_algebra.hpp"

namespace nefsim::numerics {
namespace {

using Roots = std::vector<std::complex<double>>;

/// The roots, less `origin`, of a polynomial in descending powers. Those of a digital filter often crowd so near to 1
/// or -1 that its coefficients hardly tell them apart, so then the polynomial is first shifted there.
Roots roots_of(std::vector<double> polynomial, double origin) {
    Roots roots;
    for (; polynomial.back() == 0; polynomial.pop_back()) roots.emplace_back(-origin);
    const std::size_t degree = polynomial.size() - 1;
    if (degree == 0) return roots;
    std::vector<long double> shifted(polynomial.begin(), polynomial.end());
    const double mean = -polynomial[1] / polynomial[0] / static_cast<double>(degree);
    const double centre = origin != 0 && std::abs(mean) > 0.5 && std::abs(mean) < 1.5 ? std::copysign(1, mean) : 0;
    for (std::size_t last = degree; last > 0; --last) {
        for (std::size_t i = 1; i <= last; ++i) shifted[i] += centre * shifted[i - 1];
    }
    Array companion = Array::filled({degree, degree});
    for (std::size_t i = 0; i < degree; ++i) {
        companion(i, 0) = static_cast<double>(-shifted[i + 1] / shifted[0]);
        if (i + 1 < degree) companion(i, i + 1) = 1;
    }
    for (const auto root : eigenvalues(std::move(companion))) roots.push_back(root + (centre - origin));
    return roots;
}

/// A real factor: 1, v + constant, or v^2 + linear v + constant.
struct Factor {
    std::size_t degree = 0;
    std::array<double, 3> coefficients{1, 0, 0};  // the constant first
    double frequency = 1;                         // the typical magnitude of its roots

    double magnitude_at(double at) const { return std::pow(std::max(frequency, at), static_cast<double>(degree)); }
};

Factor make_factor(std::size_t degree, std::array<double, 3> coefficients) {
    constexpr double slowest = 1e-6;
    const double frequency = degree == 1 ? std::abs(coefficients[0]) : std::sqrt(std::abs(coefficients[0]));
    return {degree, coefficients, std::max(frequency, slowest)};
}

/// Quadratic factors, and then at most one linear one.
std::vector<Factor> factors_of(const Roots& roots, double unit) {
    std::vector<Factor> factors;
    std::vector<double> reals;
    for (const auto unscaled : roots) {
        const auto root = unscaled * unit;
        if (root.imag() > 0) factors.push_back(make_factor(2, {std::norm(root), -2 * root.real(), 1}));
        if (root.imag() == 0) reals.push_back(root.real());
    }
    std::ranges::sort(reals, {}, [](double x) { return std::abs(x); });
    for (std::size_t i = 0; i + 1 < reals.size(); i += 2) {
        factors.push_back(make_factor(2, {reals[i] * reals[i + 1], -reals[i] - reals[i + 1], 1}));
    }
    if (reals.size() % 2 == 1) factors.push_back(make_factor(1, {-reals.back(), 1, 0}));
    return factors;
}

struct Section {
    Factor poles;
    Factor zeros;
};

/// Gives each factor of the numerator to the free section that is nearest in frequency.
std::vector<Section> pair_up(const std::vector<Factor>& poles, const std::vector<Factor>& zeros) {
    std::vector<Section> sections;
    for (const Factor& factor : poles) sections.push_back({factor, {}});
    for (const Factor& factor : zeros) {
        const auto distance = [&](const Section& section) {
            const bool taken = section.zeros.degree > 0 || section.poles.degree < factor.degree;
            return std::pair{taken, std::abs(std::log(section.poles.frequency / factor.frequency))};
        };
        std::ranges::min_element(sections, {}, distance)->zeros = factor;
    }
    return sections;
}

/// Neighbours in frequency are kept apart, or their gains would pile up in the middle of a long chain.
std::vector<Section> interleaved(std::vector<Section> sections) {
    std::ranges::stable_sort(sections, {}, [](const Section& section) { return section.poles.frequency; });
    std::vector<std::pair<double, std::size_t>> places;
    for (std::size_t i = 0; i < sections.size(); ++i) {
        places.emplace_back(std::fmod(static_cast<double>(i) * std::numbers::phi, 1), i);
    }
    std::ranges::sort(places);
    std::vector<Section> chain;
    for (const auto& place : places) chain.push_back(sections[place.second]);
    return chain;
}

/// Feeds the system's output into a section whose states start at `first`, and makes the section's the new output.
/// Returns the factor by which the section was scaled.
double append(Realization& system, std::size_t first, const Section& section) {
    const auto& [poles, zeros] = section;
    const double w = poles.frequency;
    const std::size_t last = first + poles.degree - 1;
    const double scale = poles.magnitude_at(0) / zeros.magnitude_at(w);
    const double through = scale * zeros.coefficients[poles.degree];
    // State k is u v^k w^(degree - k) / poles(v).
    for (std::size_t i = 0; i < first; ++i) {
        system.a(last, i) = w * system.c.values[i];
        system.c.values[i] *= through;
    }
    system.b.values[last] = w * system.d;
    system.d *= through;
    if (last > first) system.a(first, last) = w;
    for (std::size_t k = 0; k < poles.degree; ++k) {
        const double unit = std::pow(w, static_cast<double>(poles.degree - k));
        system.a(last, first + k) = -w * poles.coefficients[k] / unit;
        system.c.values[first + k] = (scale * zeros.coefficients[k] - through * poles.coefficients[k]) / unit;
    }
    return scale;
}

}  // namespace

Realization realize_as_cascade(const TransferFunction& function, bool analog, double dt) {
    const auto& [numerator, denominator] = function;
    const double unit = analog ? dt : 1;
    const double origin = analog ? 0 : 1;
    const std::size_t order = denominator.size() - 1;
    Realization system{Array::filled({order, order}), Array::filled({order, 1}), Array::filled({1, order}), 1};
    long double gain = numerator[0] * std::pow(static_cast<long double>(unit), denominator.size() - numerator.size());
    std::size_t first = 0;
    for (const Section& section : interleaved(
             pair_up(factors_of(roots_of(denominator, origin), unit), factors_of(roots_of(numerator, origin), unit)))) {
        gain /= append(system, first, section);
        first += section.poles.degree;
    }
    for (double& weight : system.c.values) weight *= static_cast<double>(gain);
    system.d *= static_cast<double>(gain);
    return system;
}

}  // namespace nefsim::numerics
