#pragma once
#include "ir/checker.hpp"

namespace nefsim::ir {

/// How a step's noise is drawn, with `values` holding what each law lists.
enum class Law {
    uniform,       // low, high
    integer,       // low, high
    gaussian,      // mean, deviation
    exponential,   // scale, shift, largest value
    choice,        // N cumulative weights, then N options of 1 value (drawn per element) or of `size` values
    interpolated,  // N cumulative probabilities, then N values
    sphere,        // smallest magnitude, which is 1 for the surface
    sqrt_beta,     // a, b, and 1 if the sign is random: the root of a Beta(a, b) variate
};

constexpr auto names_of(Law /*any*/) {
    return std::to_array<std::string_view>(
        {"uniform", "integer", "gaussian", "exponential", "choice", "interpolated", "sphere", "sqrt_beta"});
}

/// A fresh sample in each step, times `scale`. It depends on the seed, the step and the element alone.
struct Noise {
    static constexpr const char* kind = "Noise";
    Law law = Law::uniform;
    std::vector<double> values;
    std::uint32_t entries = 0;  // N
    double scale = 1;
    std::uint32_t seed = 0;
    Output output;
    NEFSIM_FIELDS(law, values, entries, scale, seed, output)

    static bool has_effects() { return false; }
    void check(const Checker& check) const {
        const std::size_t size = check.size_of(output);
        const std::size_t pairs = entries > 0 ? 2ULL * entries : SIZE_MAX;
        const std::array<std::size_t, names_of(Law{}).size()> counts{2, 2, 2, 3, pairs, pairs, 1, 3};
        const bool has_rows = law == Law::choice && entries > 0 && values.size() == entries * (1 + size);
        check.require(has_rows || values.size() == counts[static_cast<std::size_t>(law)],
                      "has values that do not fit its law");
        check.output(output, size);
    }
};

}  // namespace nefsim::ir
