// The synapses of a recipe, as a device draws them.
#pragma once
#include <bit>
#include <cmath>

#include "ir/wiring.hpp"

namespace nefsim::ir {
namespace draws {

using uint = std::uint32_t;
using ulong = std::uint64_t;
inline ulong mul_hi(ulong a, ulong b) { return static_cast<ulong>(static_cast<unsigned __int128>(a) * b >> 64); }
inline uint clz(uint bits) { return std::countl_zero(bits); }

#define DEVICE_FN inline
#define global
#include "kernels/synapses/draws.cl"
#undef global
#undef DEVICE_FN

}  // namespace draws

/// `Draws::side` of a recipe.
inline std::uint32_t side_of(const Recipe& recipe) {
    return recipe.repeats ? 0 : static_cast<std::uint32_t>(std::ceil(std::sqrt(recipe.rows)));
}

/// The share of a distribution that lies beyond knot `index` of its side.
inline double tail_at_knot(std::size_t index) {
    return std::ldexp(1 + static_cast<double>(index % 32) / 32, static_cast<int>(index / 32) - 33);
}

class ColumnDraws {
public:
    ColumnDraws(const Recipe& recipe, std::uint32_t column)
        : recipe_(recipe),
          draws_(draws::draws_of(recipe.seed, column, recipe.rows,
                                 recipe.own_rows.empty() ? Recipe::no_row : recipe.own_rows[column], side_of(recipe))) {
    }

    std::uint32_t row(std::uint32_t i) const { return draws::drawn_row(draws_, i); }
    std::uint32_t delay(std::uint32_t i) const {
        return static_cast<std::uint32_t>(stepped(recipe_.delays, draws::delay_bits(draws_, i)));
    }

    template <class Real>
    Real weight(std::uint32_t i) const {
        const Quantiles& table = recipe_.weights;
        if (!table.is_smooth()) return static_cast<Real>(stepped(table, draws::weight_bits(draws_, i)));
        const auto [index, share] = draws::knot_of(draws::weight_bits(draws_, i));
        return BETWEEN_KNOTS(static_cast<Real>(table.values[index]), static_cast<Real>(table.values[index + 1]), share);
    }

private:
    static double stepped(const Quantiles& table, std::uint32_t bits) {
        const auto count = static_cast<std::uint32_t>(table.thresholds.size());
        return table.values[draws::thresholds_reached(table.thresholds.data(), count, bits)];
    }

    const Recipe& recipe_;
    draws::Draws draws_;
};

}  // namespace nefsim::ir
