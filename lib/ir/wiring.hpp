// Where synapses lie: listed one by one, or as a recipe from which any column of them can be drawn at any time.
#pragma once
#include <cstdint>
#include <memory>
#include <vector>

#include "ir/input.hpp"

namespace nefsim::ir {

/// In the order in which a result has them. A pair may occur more than once.
struct Listing {
    std::vector<std::uint32_t> rows, columns;
    std::vector<std::uint32_t> delays;  // in steps: one for all, or one for each
    NEFSIM_FIELDS(rows, columns, delays)

    std::size_t size() const { return rows.size(); }
    std::uint32_t delay(std::size_t synapse) const { return delays[delays.size() == 1 ? 0 : synapse]; }
    std::uint32_t shortest_delay() const;
    std::uint32_t longest_delay() const;
    bool fits(std::size_t row_count, std::size_t column_count) const;
    /// "row", "column" and "delay", with a value for each synapse.
    std::vector<std::pair<const char*, Array>> arrays() const;
};

/// A distribution, as its values for 32 random bits. kernels/synapses/draws.cl reads it.
struct Quantiles {
    std::vector<std::uint32_t> thresholds;  // rising: the bits at which each value after the first begins
    std::vector<double> values;             // one more than those, or the knots of a smooth distribution
    NEFSIM_FIELDS(thresholds, values)

    bool is_smooth() const { return values.size() != thresholds.size() + 1; }
};

struct Recipe {
    std::uint32_t seed = 0;
    std::uint32_t rows = 0;
    bool repeats = true;                  // whether a column may draw a row twice
    std::vector<std::uint32_t> counts;    // of each column's synapses
    std::vector<std::uint32_t> own_rows;  // empty, or for each column a row that it must not draw, or `no_row`
    Quantiles weights;
    Quantiles delays;  // in steps, and never smooth
    NEFSIM_FIELDS(seed, rows, repeats, counts, own_rows, weights, delays)

    static constexpr std::uint32_t no_row = UINT32_MAX;
    std::uint64_t size() const;
    bool is_sound() const;
};

inline constexpr const char* advice_on_too_many =
    "use fewer synapses, or place them by fan_out, total or probability with \"procedural\": true, which stores none";

using ListingPtr = std::shared_ptr<const Listing>;
using RecipePtr = std::shared_ptr<const Recipe>;

/// Where lowering has put a bit for each value of an input, which says whether it spikes.
struct BitRange {
    Input words;  // the first of them, which stands for all
    std::uint32_t first = 0;
    NEFSIM_FIELDS(words, first)

    explicit operator bool() const { return words.size > 0; }
};

}  // namespace nefsim::ir
