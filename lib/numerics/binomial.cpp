#include "numerics/binomial.hpp"

#include <cmath>

namespace nefsim::numerics {
namespace {

double log_factorial(double n) {
    int sign = 0;  // `lgamma` would leave it in a global
    return lgamma_r(n + 1, &sign);
}

/// The gaps between successes are geometric.
double by_gaps(RandomStream& stream, double n, double p) {
    const double hazard = -std::log1p(-p);
    double count = 0;
    for (double used = 0; (used += 1 + std::floor(stream.exponential() / hazard)) <= n;) ++count;
    return count;
}

/// Hörmann, "The generation of binomial random variates" (1993), algorithm BTRS.
double by_rejection(RandomStream& stream, double n, double p) {
    const double deviation = std::sqrt(n * p * (1 - p)), mode = std::floor((n + 1) * p);
    const double b = 1.15 + 2.53 * deviation, a = -0.0873 + 0.0248 * b + 0.01 * p;
    for (;;) {
        const double u = stream.uniform() - 0.5, v = stream.uniform(), margin = 0.5 - std::abs(u);
        const double k = std::floor((2 * a / margin + b) * u + n * p + 0.5);
        if (!(k >= 0 && k <= n)) continue;
        if (margin >= 0.07 && v <= 0.92 - 4.2 / b) return k;
        const double against_mode = log_factorial(mode) - log_factorial(k) +
                                    (log_factorial(n - mode) - log_factorial(n - k)) +
                                    (k - mode) * std::log(p / (1 - p));
        if (std::log(v * (2.83 + 5.1 / b) * deviation / (a / (margin * margin) + b)) <= against_mode) return k;
    }
}

}  // namespace

std::uint64_t binomial(RandomStream& stream, std::uint64_t trials, double chance) {
    if (chance > 0.5) return trials - binomial(stream, trials, 1 - chance);
    if (chance <= 0) return 0;
    const auto n = static_cast<double>(trials);
    return static_cast<std::uint64_t>(n * chance < 10 ? by_gaps(stream, n, chance) : by_rejection(stream, n, chance));
}

}  // namespace nefsim::numerics
