#include "types/sparse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "expr/program.hpp"
#include "ir/draws.hpp"
#include "numerics/jobs.hpp"
#include "types/distributions.hpp"
#include "types/equations.hpp"
#include "types/registry.hpp"
#include "types/transform_types.hpp"

namespace nefsim::types {
namespace {

using numerics::for_each_block, numerics::RandomStream;

// Random matrices are drawn in blocks with a stream each, so that any number of threads gives the same matrix.
constexpr std::size_t block_entries = std::size_t{1} << 18;

RandomStream block_stream(std::uint32_t seed, std::string_view purpose, std::size_t block) {
    return RandomStream(static_cast<std::uint32_t>(Digest{}.add(seed).add(purpose).add(block).low));
}

std::vector<double> values_in_order(const Value& init, std::size_t count, std::uint32_t seed,
                                    const std::string& name = "init") {
    if (init.is_object()) {
        RandomStream stream(seed);
        return sample(*init.object(), count, stream).values;
    }
    const Array& given = *init.array();
    if (given.size() == count) return given.values;
    if (given.size() == 1) return std::vector<double>(count, given.values[0]);
    throw Error(Exit::bad_input, fmt::format("{} has {} values, but there are {} entries\n"
                                             "give one value for each entry, one for all, or a distribution",
                                             name, given.size(), count));
}

std::vector<double> values_in_blocks(const Value& init, std::size_t count, std::uint32_t seed,
                                     const std::string& name = "init") {
    if (!init.is_object() || is_given_in_order(*init.object())) return values_in_order(init, count, seed, name);
    std::vector<double> values(count);
    for_each_block(count, block_entries, [&](std::size_t block, std::size_t first, std::size_t last) {
        RandomStream stream = block_stream(seed, "values", block);
        std::ranges::copy(sample(*init.object(), last - first, stream).values, &values[first]);
    });
    return values;
}

ir::Pattern pattern_by_fan_in(std::size_t fan_in, std::size_t rows, std::size_t columns, std::uint32_t seed) {
    ir::Pattern matrix{std::vector<std::uint64_t>(rows + 1), std::vector<std::uint32_t>(rows * fan_in)};
    for (std::size_t row = 0; row <= rows; ++row) matrix.row_starts[row] = row * fan_in;
    for_each_block(rows * fan_in, block_entries, [&](std::size_t block, std::size_t first, std::size_t last) {
        RandomStream stream = block_stream(seed, "columns", block);
        for (std::size_t i = first; i < last; ++i) {
            matrix.columns[i] = static_cast<std::uint32_t>(stream.integer(columns - 1));
        }
    });
    return matrix;
}

/// The gaps between entries are geometric, so the pairs that are left out cost nothing.
ir::Pattern pattern_by_chance(double probability, std::size_t rows, std::size_t columns, std::uint32_t seed) {
    ir::Pattern matrix{std::vector<std::uint64_t>(rows + 1), {}};
    if (probability == 0) return matrix;
    const auto width = static_cast<double>(columns);
    const double hazard = -std::log1p(-probability);
    const auto block_rows = static_cast<std::size_t>(block_entries / (1 + probability * width)) + 1;
    std::vector<std::vector<std::uint32_t>> blocks(rows / block_rows + 1);
    for_each_block(rows, block_rows, [&](std::size_t block, std::size_t first, std::size_t last) {
        RandomStream stream = block_stream(seed, "columns", block);
        const auto gap = [&] { return std::floor(stream.exponential() / hazard); };
        for (std::size_t row = first; row < last; ++row) {
            for (double column = gap(); column < width; column += 1 + gap()) {
                blocks[block].push_back(static_cast<std::uint32_t>(column));
                ++matrix.row_starts[row + 1];
            }
        }
    });
    std::partial_sum(matrix.row_starts.begin(), matrix.row_starts.end(), matrix.row_starts.begin());
    matrix.columns.reserve(matrix.row_starts.back());
    for (const auto& block : blocks) matrix.columns.insert(matrix.columns.end(), block.begin(), block.end());
    return matrix;
}

bool draws_freely(const Object& sparse) { return sparse.flag("self") && sparse.flag("repeats"); }

ir::Pattern plain_pattern(const Object& sparse, std::size_t rows, std::size_t columns, std::uint32_t seed) {
    return sparse.is_set("fan_in") ? pattern_by_fan_in(sparse.count("fan_in"), rows, columns, seed)
                                   : pattern_by_chance(sparse.number("probability"), rows, columns, seed);
}

bool is_spared(const SparseSite& site, std::size_t row, std::size_t column) {
    return !site.own_rows.empty() && site.own_rows[column] == row;
}

ir::Listing list_pairs(const Array& pairs, const SparseSite& site) {
    ir::Listing listing;
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
        const double row = pairs.values[i], column = pairs.values[i + 1];
        if (row < 0 || row >= static_cast<double>(site.rows) || column < 0 ||
            column >= static_cast<double>(site.columns)) {
            throw Error(Exit::bad_input,
                        fmt::format("indices holds the pair [{}, {}]\n"
                                    "that lies outside its matrix of {} x {}, whose indices start at 0",
                                    row, column, site.rows, site.columns));
        }
        listing.rows.push_back(static_cast<std::uint32_t>(row));
        listing.columns.push_back(static_cast<std::uint32_t>(column));
    }
    return listing;
}

ir::Listing list_pattern(ir::Pattern pattern, const SparseSite& site) {
    ir::Listing listing{{}, std::move(pattern.columns)};
    listing.rows.reserve(listing.columns.size());
    for (std::uint32_t row = 0; row < pattern.rows(); ++row) {
        for (std::uint64_t i = pattern.row_starts[row]; i < pattern.row_starts[row + 1]; ++i) {
            if (is_spared(site, row, listing.columns[i])) continue;
            listing.columns[listing.rows.size()] = listing.columns[i];
            listing.rows.push_back(row);
        }
    }
    listing.columns.resize(listing.rows.size());
    return listing;
}

void evaluate(const Value& expression, expr::RowEvaluator::Column rows, std::span<const double> columns,
              std::span<double> values, const std::string& name) {
    expr::RowEvaluator(*expression.object()->equations->step)
        .run(columns.size(), std::array<expr::RowEvaluator::Column, 2>{rows, {columns.data(), 1}},
             std::array{values.data()});
    const std::size_t bad =
        std::ranges::find_if_not(values, [](double x) { return std::isfinite(x); }) - values.begin();
    if (bad == values.size()) return;
    throw Error(Exit::bad_input, fmt::format("{} is {} at row {} and column {}", name, values[bad],
                                             rows.data[bad * rows.stride], columns[bad]));
}

/// As `for_each_block`, but of the Errors it throws only the first.
void until_error(std::size_t count, std::size_t size, auto work) {
    try {
        for_each_block(count, size, work);
    } catch (const Error& error) {
        throw Error(error.code(), {error.problems().front()});
    }
}

ir::Listing list_by_expression(const Value& chance, const SparseSite& site, bool& clipped) {
    std::vector<double> columns(site.columns);
    std::iota(columns.begin(), columns.end(), 0);
    const std::size_t block_rows = block_entries / site.columns + 1;
    std::vector<ir::Listing> blocks(site.rows / block_rows + 1);
    std::atomic<bool> is_outside = false;
    until_error(site.rows, block_rows, [&](std::size_t block, std::size_t first, std::size_t last) {
        RandomStream stream = block_stream(site.seed, "columns", block);
        std::vector<double> chances(site.columns), draws(site.columns);
        for (std::size_t row = first; row < last; ++row) {
            const auto place = static_cast<double>(row);
            evaluate(chance, {&place, 0}, columns, chances, "probability");
            if (const auto [least, most] = std::ranges::minmax(chances); least < -1e-9 || most > 1 + 1e-9)
                is_outside = true;
            stream.fill_uniform(draws);
            for (std::uint32_t column = 0; column < site.columns; ++column) {
                if (draws[column] >= chances[column] || is_spared(site, row, column)) continue;
                blocks[block].rows.push_back(static_cast<std::uint32_t>(row));
                blocks[block].columns.push_back(column);
            }
        }
    });
    clipped = is_outside;
    ir::Listing listing;
    for (const ir::Listing& block : blocks) {
        listing.rows.insert(listing.rows.end(), block.rows.begin(), block.rows.end());
        listing.columns.insert(listing.columns.end(), block.columns.begin(), block.columns.end());
    }
    return listing;
}

/// With its delays and `weights`, where the recipe has values for those.
ir::Listing list_recipe(const ir::Recipe& recipe, std::vector<double>& weights) {
    const std::size_t size = recipe.size();
    ir::Listing listing{std::vector<std::uint32_t>(size), std::vector<std::uint32_t>(size)};
    if (recipe.delays.values.size() > 1) listing.delays.resize(size);
    if (!recipe.weights.values.empty()) weights.resize(size);
    std::vector<std::size_t> starts(recipe.counts.size());
    std::exclusive_scan(recipe.counts.begin(), recipe.counts.end(), starts.begin(), std::size_t{0});
    for_each_block(starts.size(), 1024, [&](std::size_t /*block*/, std::size_t first, std::size_t last) {
        for (auto column = static_cast<std::uint32_t>(first); column < last; ++column) {
            const ir::ColumnDraws draws(recipe, column);
            for (std::uint32_t i = 0; i < recipe.counts[column]; ++i) {
                const std::size_t place = starts[column] + i;
                listing.rows[place] = draws.row(i);
                listing.columns[place] = column;
                if (!listing.delays.empty()) listing.delays[place] = draws.delay(i);
                if (!weights.empty()) weights[place] = draws.weight<double>(i);
            }
        }
    });
    return listing;
}

std::vector<std::uint32_t> delays_of(const ir::Listing& listing, const SparseSite& site) {
    const bool is_shared = site.delay.is_array() && site.delay.array()->size() == 1;
    const auto seed = static_cast<std::uint32_t>(Digest().add(site.seed).add("delay").low);
    const Array seconds = is_shared ? *site.delay.array() : for_each_synapse(site.delay, listing, seed, "delay");
    std::vector<std::uint32_t> steps;
    for (const double delay : seconds.values) {
        if (delay < 0 || delay / site.dt > 0x1p24) {
            const std::size_t i = steps.size();
            throw Error(Exit::bad_input, fmt::format("delay is {:g} s{}\nit must be from 0 to {:g} s", delay,
                                                     is_shared ? ""
                                                               : fmt::format(" at row {} and column {}",
                                                                             listing.rows[i], listing.columns[i]),
                                                     0x1p24 * site.dt));
        }
        steps.push_back(static_cast<std::uint32_t>(std::nearbyint(delay / site.dt)));
    }
    if (steps.empty()) return {1};  // without synapses, nothing arrives at once
    if (std::ranges::adjacent_find(steps, std::not_equal_to()) == steps.end()) return {steps[0]};
    return steps;
}

}  // namespace

bool is_plain_sparse(const Object& sparse) {
    return !has_recipe(sparse) && draws_freely(sparse) && !is_by_position(sparse["probability"]) &&
           !is_by_position(sparse["init"]);
}

ir::Weights make_sparse(const Object& sparse, std::size_t rows, std::size_t columns, std::uint32_t seed) {
    if (sparse.is_set("indices")) return by_rows(list_synapses(sparse, {rows, columns, seed, 1}), rows);
    ir::Pattern matrix = plain_pattern(sparse, rows, columns, seed);
    Array values = Array::vector(values_in_blocks(sparse["init"], matrix.columns.size(), seed));
    return {share(std::move(values)), std::make_shared<ir::Pattern>(std::move(matrix))};
}

Synapses list_synapses(const Object& sparse, const SparseSite& site) {
    Synapses made;
    ir::Listing listing;
    std::vector<double> weights;
    if (const ArrayPtr pairs = sparse.array("indices")) {
        listing = list_pairs(*pairs, site);
        if (!is_by_position(sparse["init"])) weights = values_in_order(sparse["init"], listing.size(), site.seed);
    } else if (is_by_position(sparse["probability"])) {
        listing = list_by_expression(sparse["probability"], site, made.clipped_chances);
    } else if (has_recipe(sparse) || (sparse.is_set("fan_in") && !draws_freely(sparse))) {
        listing = list_recipe(make_recipe(sparse, site), weights);
        if (sparse.is_set("fan_in")) std::swap(listing.rows, listing.columns);
    } else {
        listing = list_pattern(plain_pattern(sparse, site.rows, site.columns, site.seed), site);
    }
    made.weights = share(weights.empty() ? for_each_synapse(sparse["init"], listing, site.seed, "init")
                                         : Array::vector(std::move(weights)));
    if (listing.delays.empty()) listing.delays = delays_of(listing, site);
    made.listing = std::make_shared<const ir::Listing>(std::move(listing));
    return made;
}

ir::Weights by_rows(const Synapses& synapses, std::size_t rows) {
    const ir::Listing& listing = *synapses.listing;
    ir::Pattern matrix{std::vector<std::uint64_t>(rows + 1), std::vector<std::uint32_t>(listing.size())};
    Array values = Array::filled({listing.size()});
    for (const std::uint32_t row : listing.rows) ++matrix.row_starts[row + 1];
    std::partial_sum(matrix.row_starts.begin(), matrix.row_starts.end(), matrix.row_starts.begin());
    std::vector<std::uint64_t> next = matrix.row_starts;
    for (std::size_t i = 0; i < listing.size(); ++i) {
        const std::uint64_t place = next[listing.rows[i]]++;
        matrix.columns[place] = listing.columns[i];
        values.values[place] = synapses.weights->values[i];
    }
    return {share(std::move(values)), std::make_shared<ir::Pattern>(std::move(matrix))};
}

Array for_each_synapse(const Value& value, const ir::Listing& listing, std::uint32_t seed, const std::string& name) {
    if (!is_by_position(value)) return Array::vector(values_in_blocks(value, listing.size(), seed, name));
    Array values = Array::filled({listing.size()});
    until_error(listing.size(), block_entries, [&](std::size_t /*block*/, std::size_t first, std::size_t last) {
        const std::vector<double> rows(listing.rows.data() + first, listing.rows.data() + last);
        const std::vector<double> columns(listing.columns.data() + first, listing.columns.data() + last);
        evaluate(value, {rows.data(), 1}, columns, {&values.values[first], last - first}, name);
    });
    return values;
}

}  // namespace nefsim::types
