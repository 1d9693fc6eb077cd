// Arithmetic without branches or calls, so that loops over it vectorise. Every processor gives the same bits.
#pragma once
#include <bit>
#include <cstdint>
#include <numbers>

/// Compiles a function once for each vector width, and picks one when the program starts.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define NEFSIM_VECTORIZED __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define NEFSIM_VECTORIZED
#endif

namespace nefsim::vector_math {

/// `condition ? a : b`, in a form that the compiler does not turn into a branch around the work for `a` or `b`.
inline double select(bool condition, double a, double b) {
    const std::uint64_t keep = condition ? ~std::uint64_t{0} : 0;
    return std::bit_cast<double>((std::bit_cast<std::uint64_t>(a) & keep) | (std::bit_cast<std::uint64_t>(b) & ~keep));
}

/// ln(x + rest), within 2 units in the last place, for a normal x > 0 and a `rest` below x's last place.
inline double log(double x, double rest = 0) {
    constexpr auto one = std::bit_cast<std::uint64_t>(1.0);
    constexpr auto root_half = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
    // x = 2^power * m, with m between sqrt(1/2) and sqrt(2).
    const std::uint64_t biased_power = (std::bit_cast<std::uint64_t>(x) + (one - root_half)) >> 52;
    const double power = std::bit_cast<double>(biased_power | std::bit_cast<std::uint64_t>(0x1p52)) - (0x1p52 + 1023);
    const double shrink = std::bit_cast<double>(2 * one - (biased_power << 52));
    const double excess = (x * shrink - 1) + rest * shrink;
    // ln(m) = 2 atanh(s), whose series is split in two to shorten the chain of dependent operations.
    const double s = excess / (2 + excess);
    const double z = s * s;
    const double w = z * z;
    const double odd = 2. / 3 + w * (2. / 7 + w * (2. / 11 + w * (2. / 15 + w * (2. / 19))));
    const double even = 2. / 5 + w * (2. / 9 + w * (2. / 13 + w * (2. / 17)));
    return power * std::numbers::ln2 + (excess - s * (excess - (z * odd + w * even)));
}

/// For a finite x > -1.
inline double log1p(double x) {
    const double sum = 1 + x;
    return log(sum, x - (sum - 1));
}

}  // namespace nefsim::vector_math
