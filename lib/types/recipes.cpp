// Decides how many synapses each column gets, and tabulates the distributions of their weights and delays.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "ir/draws.hpp"
#include "numerics/binomial.hpp"
#include "types/distributions.hpp"
#include "types/registry.hpp"
#include "types/sparse.hpp"

namespace nefsim::types {
namespace {

using numerics::RandomStream;

/// Finds where each step of a rising function of shares begins. No values if there are too many steps.
ir::Quantiles tabulate_steps(const std::function<double(double)>& value_at) {
    constexpr std::size_t most_steps = 1 << 14;
    const auto at = [&](std::uint32_t bits) { return value_at((bits + 0.5) * 0x1p-32); };
    ir::Quantiles table{{}, {at(0)}};
    const double last = at(UINT32_MAX);
    for (std::uint32_t below = 0; table.values.back() < last;) {
        if (table.values.size() == most_steps) return {};
        std::uint32_t above = UINT32_MAX;
        while (above - below > 1) {
            const std::uint32_t middle = below + (above - below) / 2;
            (at(middle) > table.values.back() ? above : below) = middle;
        }
        table.thresholds.push_back(below = above);
        table.values.push_back(at(above));
    }
    return table;
}

Quantile quantile_of_value(const Value& value) {
    if (value.is_object()) return is_by_position(value) ? Quantile() : quantile_of(*value.object());
    return value.array()->size() > 1 ? Quantile() : Quantile{[number = value.number()](double) { return number; }};
}

ir::Quantiles tabulate_weights(const Value& init) {
    const Quantile quantile = quantile_of_value(init);
    if (!quantile.at) return {};
    if (!quantile.is_smooth) return tabulate_steps(quantile.at);
    ir::Quantiles table;
    for (std::size_t i = 0; i < ir::draws::KNOTS; ++i) {
        const double tail = ir::tail_at_knot(i % ir::draws::KNOTS_A_SIDE);
        table.values.push_back(quantile.at(i < ir::draws::KNOTS_A_SIDE ? tail : 1 - tail));
    }
    return table;
}

ir::Quantiles tabulate_delays(const SparseSite& site) {
    const Quantile quantile = quantile_of_value(site.delay);
    if (!quantile.at) return {};
    ir::Quantiles table = tabulate_steps([&](double share) { return std::nearbyint(quantile.at(share) / site.dt); });
    return table.values.empty() || table.values.back() > 0x1p24 ? ir::Quantiles() : table;
}

class Counter {
public:
    explicit Counter(ir::Recipe& recipe)
        : recipe_(recipe), stream_(static_cast<std::uint32_t>(Digest().add(recipe.seed).add("counts").low)) {
        for (std::size_t column = 0; column < recipe.counts.size(); ++column) pairs_ += pool(column);
    }

    void fix(const char* field, std::size_t count) {
        for (std::size_t column = 0; column < recipe_.counts.size(); ++column) require_room(field, count, pool(column));
        std::ranges::fill(recipe_.counts, count);
    }

    void by_chance(double probability) {
        for (std::size_t column = 0; column < recipe_.counts.size(); ++column)
            set(column, numerics::binomial(stream_, pool(column), probability));
    }

    void share(std::uint64_t total) {
        require_room("total", total, pairs_);
        if (total == 0) return;
        if (!recipe_.repeats) return share_distinct(total);
        std::uint64_t pairs = pairs_;
        for (std::size_t column = 0; column < recipe_.counts.size() && total > 0; pairs -= pool(column++)) {
            set(column, numerics::binomial(stream_, total, pool(column) / static_cast<double>(pairs)));
            total -= recipe_.counts[column];
        }
    }

private:
    std::uint32_t pool(std::size_t column) const {
        return recipe_.rows - (!recipe_.own_rows.empty() && recipe_.own_rows[column] < recipe_.rows ? 1 : 0);
    }

    void set(std::size_t column, std::uint64_t count) {
        if (count > INT32_MAX) throw Error(Exit::no_resources, fmt::format("one column would get {} synapses", count));
        recipe_.counts[column] = static_cast<std::uint32_t>(count);
    }

    void require_room(const char* field, std::uint64_t count, std::uint64_t pairs) const {
        if (count <= pairs || (recipe_.repeats && pairs > 0)) return;
        throw Error(Exit::bad_input,
                    fmt::format("{} is {}, but the pairs to choose from number {}\nlower it, or allow {}", field, count,
                                pairs, recipe_.repeats ? "\"self\"" : "\"repeats\""));
    }

    /// Takes each pair by chance, and then adds or removes random ones, which leaves every set equally likely.
    void share_distinct(std::uint64_t total) {
        by_chance(static_cast<double>(total) / static_cast<double>(pairs_));
        std::uint64_t sum = recipe_.size();
        const bool adds = sum < total;
        const auto candidates = [&](std::size_t column) {
            return adds ? pool(column) - recipe_.counts[column] : recipe_.counts[column];
        };
        std::uint32_t most = 1;
        for (std::size_t column = 0; column < recipe_.counts.size(); ++column)
            most = std::max(most, candidates(column));
        while (sum != total) {
            const std::size_t column = stream_.integer(recipe_.counts.size() - 1);
            if (stream_.integer(most - 1) >= candidates(column)) continue;
            recipe_.counts[column] += adds ? 1 : -1;
            sum += adds ? 1 : -1;
        }
    }

    ir::Recipe& recipe_;
    RandomStream stream_;
    std::uint64_t pairs_ = 0;
};

std::vector<std::uint32_t> own_columns(const SparseSite& site) {
    std::vector<std::uint32_t> columns(site.own_rows.empty() ? 0 : site.rows, ir::Recipe::no_row);
    for (std::uint32_t column = 0; column < site.own_rows.size(); ++column) {
        if (site.own_rows[column] < site.rows) columns[site.own_rows[column]] = column;
    }
    return columns;
}

}  // namespace

bool has_recipe(const Object& sparse) {
    return sparse.is_set("fan_out") || sparse.is_set("total") ||
           (sparse.flag("procedural") && sparse["probability"].is_array());
}

const char* obstacle_to_drawing(const Object& sparse, const SparseSite& site) {
    if (!has_recipe(sparse)) return "its probability is an expression";
    if (tabulate_weights(sparse["init"]).values.empty()) return "a device cannot draw its init";
    return tabulate_delays(site).values.empty() ? "a device cannot draw its delay" : nullptr;
}

ir::Recipe make_recipe(const Object& sparse, const SparseSite& site) {
    const bool is_turned = sparse.is_set("fan_in");
    ir::Recipe recipe{.seed = site.seed,
                      .rows = static_cast<std::uint32_t>(is_turned ? site.columns : site.rows),
                      .repeats = sparse.flag("repeats") && !sparse.is_set("probability"),
                      .counts = std::vector<std::uint32_t>(is_turned ? site.rows : site.columns),
                      .own_rows = is_turned ? own_columns(site) : site.own_rows,
                      .weights = tabulate_weights(sparse["init"]),
                      .delays = tabulate_delays(site)};
    Counter counter(recipe);
    if (sparse.is_set("total")) {
        counter.share(sparse.count("total"));
    } else if (sparse.is_set("probability")) {
        counter.by_chance(sparse.number("probability"));
    } else {
        const char* field = is_turned ? "fan_in" : "fan_out";
        counter.fix(field, sparse.count(field));
    }
    return recipe;
}

}  // namespace nefsim::types
