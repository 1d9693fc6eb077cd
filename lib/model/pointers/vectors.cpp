#include "model/pointers/vectors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <numbers>

#include "expr/mistake.hpp"
#include "numerics/fourier.hpp"

namespace nefsim::model::pointers {
namespace {

using numerics::Complex;

/// The Fourier coefficients from 0 to size / 2. The others mirror them.
std::vector<Complex> spectrum(const Array& a) {
    std::vector<Complex> coefficients = numerics::FourierSums(a.size())({a.values.begin(), a.values.end()});
    coefficients.resize(a.size() / 2 + 1);
    for (Complex& coefficient : coefficients) coefficient = std::conj(coefficient);
    return coefficients;
}

bool is_real(std::size_t frequency, std::size_t size) { return frequency == 0 || 2 * frequency == size; }

Array from_spectrum(std::vector<Complex> coefficients, std::size_t size) {
    for (std::size_t k = 0; k < coefficients.size(); ++k) coefficients[k] *= is_real(k, size) ? 1 : 2;
    coefficients.resize(size);
    Array a{{size}, {}};
    for (const Complex& sum : numerics::FourierSums(size)(std::move(coefficients))) {
        a.values.push_back(sum.real() / static_cast<double>(size));
    }
    return a;
}

}  // namespace

double dot(std::span<const double> a, std::span<const double> b) {
    std::array<double, 4> sums{};  // faster than one, and in the same order on any processor
    std::size_t i = 0;
    for (; i + sums.size() <= a.size(); i += sums.size()) {
        for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += a[i + k] * b[i + k];
    }
    for (; i < a.size(); ++i) sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

Array scaled(Array a, double factor) {
    for (double& value : a.values) value *= factor;
    return a;
}

Array bound(const Array& a, const Array& b) {
    std::vector<Complex> product = spectrum(a);
    std::ranges::transform(product, spectrum(b), product.begin(), std::multiplies<>());
    return from_spectrum(std::move(product), a.size());
}

Array inverse(Array a) {
    std::reverse(a.values.begin() + 1, a.values.end());
    return a;
}

Array power(const Array& a, double exponent) {
    std::vector<Complex> coefficients = spectrum(a);
    // Rounding must not decide a sign, or the side on which an angle of pi lies.
    const double noise = 1e-13 * std::sqrt(dot(a.values, a.values));
    const auto cleaned = [&](double part) { return std::abs(part) <= noise ? 0 : part; };
    for (std::size_t k = 0; k < coefficients.size(); ++k) {
        const Complex base(cleaned(coefficients[k].real()), cleaned(coefficients[k].imag()));
        if (is_real(k, a.size()) && base.real() < 0 && exponent != std::floor(exponent)) {
            throw expr::Mistake(
                fmt::format("this pointer has no power {}, since a real Fourier coefficient of it is negative\n"
                            "a word under \"unitary\" has every power",
                            exponent));
        }
        if (base == 0.0 && exponent < 0) {
            throw expr::Mistake(
                "this pointer has no negative power, since a Fourier coefficient of it is 0\n"
                "~a is the approximate inverse");
        }
        coefficients[k] = std::pow(std::abs(base), exponent) * std::polar(1.0, exponent * std::arg(base));
    }
    return from_spectrum(std::move(coefficients), a.size());
}

Array normalized(const Array& a) {
    const double length = std::sqrt(dot(a.values, a.values));
    if (length > 0 && std::isfinite(length)) return scaled(a, 1 / length);
    throw expr::Mistake(fmt::format("a pointer of length {} cannot be normalized", length));
}

Array random_unit(std::size_t size, numerics::RandomStream& stream) {
    Array a = Array::filled({size});
    stream.fill_normal(a.values);
    return normalized(a);
}

Array random_unitary(std::size_t size, numerics::RandomStream& stream) {
    std::vector<Complex> coefficients(size / 2 + 1, 1);
    for (std::size_t k = 0; k < coefficients.size(); ++k) {
        if (!is_real(k, size)) coefficients[k] = std::polar(1.0, std::numbers::pi * (2 * stream.uniform() - 1));
    }
    return from_spectrum(std::move(coefficients), size);
}

}  // namespace nefsim::model::pointers
