#include <fmt/format.h>

#include <algorithm>

#include "numerics/fourier.hpp"
#include "numerics/random_stream.hpp"
#include "support/files.hpp"
#include "types/processes.hpp"

namespace nefsim::types {
namespace {

using numerics::Complex;

/// Half the number of steps in a period.
std::size_t checked_half_length(const Object& signal, std::size_t size, double dt) {
    if (signal.number("high") > 0.5 / dt) {
        throw Error(signal.where,
                    fmt::format("WhiteSignal has high = {} Hz\nsteps of {} s cannot show more than {:g} Hz\n"
                                "lower high or dt",
                                signal.number("high"), dt, 0.5 / dt));
    }
    constexpr double longest_transform = 0x1p29;
    constexpr double transform_values = 48;  // for each step, at the worst length
    const double half = std::ceil(signal.number("period") / dt / 2);
    const double bytes = 2 * half * (2 * static_cast<double>(size) + transform_values) * sizeof(double);
    if (bytes <= static_cast<double>(host_memory()) && 2 * half <= longest_transform)
        return static_cast<std::size_t>(half);
    const std::string message = fmt::format(
        "WhiteSignal with a period of {} s needs a table of {:g} x {} values, which does not fit in memory\n"
        "shorten the period, or use FilteredNoise",
        signal.number("period"), 2 * half, size);
    throw Error(Exit::no_resources, {{signal.where, message, Fault::too_large}});
}

/// The entry of one component's period that step 0 would show.
std::size_t entry_before_start(const Object& signal, const std::vector<Complex>& period) {
    if (!signal.is_set("y0")) return 0;
    const double start = signal.number("y0");
    const auto nearest = std::ranges::min_element(period, {}, [&](Complex x) { return std::abs(x.real() - start); });
    return static_cast<std::size_t>(nearest - period.begin()) + period.size() - 1;
}

}  // namespace

Array white_signal_table(const Object& signal, std::size_t size, double dt, std::uint32_t seed) {
    const std::size_t half = checked_half_length(signal, size, dt);
    const std::size_t length = 2 * half;
    numerics::RandomStream stream(seed);
    Array imaginary = Array::filled({half + 1, size});
    Array real = Array::filled({half + 1, size});
    stream.fill_normal(imaginary.values);
    stream.fill_normal(real.values);

    const double lowest = 1 / (static_cast<double>(length) * dt);
    const double high = signal.number("high");
    std::size_t kept = 0;
    while (kept < half && static_cast<double>(kept + 1) * lowest <= high) ++kept;
    // Spreads the whole expected power over the frequencies that are kept.
    const double scale = signal.number("rms") / (2 * std::sqrt(static_cast<double>(std::max<std::size_t>(kept, 1))));

    numerics::FourierSums transform(length);
    Array table = Array::filled({length, size});
    for (std::size_t column = 0; column < size; ++column) {
        std::vector<Complex> coefficients(length);
        for (std::size_t j = 1; j <= kept; ++j) {
            coefficients[j] =
                scale * (j < half ? 2.0 * Complex(real(j, column), imaginary(j, column)) : real(j, column));
        }
        const std::vector<Complex> period = transform(std::move(coefficients));
        const std::size_t offset = entry_before_start(signal, period);
        for (std::size_t row = 0; row < length; ++row) table(row, column) = period[(row + offset) % length].real();
    }
    return table;
}

}  // namespace nefsim::types
