#include "types/gaussian.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "ir/operators/noise.hpp"

namespace nefsim::types {
namespace {

constexpr boost::math::policies::policy<boost::math::policies::promote_double<false>> in_double;

double share_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

/// Turned so that its range lies mostly below the mean, where small shares keep their digits.
struct Bounded {
    explicit Bounded(const Object& gaussian)
        : low(gaussian.is_set("low") ? gaussian.number("low") : -INFINITY),
          high(gaussian.is_set("high") ? gaussian.number("high") : INFINITY),
          mean(gaussian.number("mean")),
          scale(gaussian.number("std") * (low + high > 2 * mean ? -1 : 1)),
          first(share_below(((scale < 0 ? high : low) - mean) / scale)),
          last(share_below(((scale < 0 ? low : high) - mean) / scale)) {}

    double operator()(double share) const {
        if (scale == 0) return mean;
        const double below = std::clamp(first + (scale < 0 ? 1 - share : share) * (last - first), DBL_MIN, 1 - 0x1p-53);
        return std::clamp(mean - scale * std::numbers::sqrt2 * boost::math::erfc_inv(2 * below, in_double), low, high);
    }

    double low, high, mean, scale, first, last;
};

}  // namespace

bool is_bounded(const Object& gaussian) {
    return gaussian.number("std") > 0 && (gaussian.is_set("low") || gaussian.is_set("high"));
}

std::optional<Complaint> check_gaussian(const Object& gaussian) {
    const Bounded law(gaussian);
    if (law.low >= law.high)
        return Complaint{"high", fmt::format("must be above low, {}, but is {}", law.low, law.high)};
    if (law.scale == 0 ? law.low <= law.mean && law.mean <= law.high : law.last > 1e-290) return {};
    return Complaint{law.low > law.mean ? "low" : "high",
                     fmt::format("leaves nothing to draw from a Gaussian with the mean {} and the std {}", law.mean,
                                 std::abs(law.scale))};
}

void fill_bounded_gaussian(const Object& gaussian, std::span<double> out, numerics::RandomStream& stream) {
    const Bounded law(gaussian);
    for (double& x : out) x = law(stream.uniform() + 0x1p-54);
}

ir::Noise gaussian_noise(const Object& gaussian, std::size_t /*size*/) {
    if (!is_bounded(gaussian)) return {ir::Law::gaussian, {gaussian.number("mean"), gaussian.number("std")}};
    // Closer together in the tails, where the values change fastest.
    constexpr std::uint32_t knots = 4096;
    const Bounded law(gaussian);
    std::vector<double> table(2ULL * knots);
    for (std::uint32_t i = 0; i < knots; ++i) {
        table[i] = 1 / (1 + std::exp(20 - 40.0 * i / (knots - 1)));
        table[knots + i] = law(table[i]);
    }
    return {ir::Law::interpolated, std::move(table), knots};
}

double least_gaussian(const Object& gaussian) {
    return gaussian.number("std") == 0 ? gaussian.number("mean") : Bounded(gaussian).low;
}

Quantile gaussian_quantile(const Object& gaussian) { return {Bounded(gaussian), gaussian.number("std") > 0}; }

}  // namespace nefsim::types
