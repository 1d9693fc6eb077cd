// Draws the matrix of a Sparse transform.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/jobs.hpp"
#include "types/distributions.hpp"
#include "types/transform_types.hpp"

namespace nefsim::types {
namespace {

using numerics::for_each_block, numerics::RandomStream;

// Random matrices are drawn in blocks with a stream each, so that any number of threads gives the same matrix.
constexpr std::size_t block_entries = std::size_t{1} << 18;

RandomStream block_stream(std::uint32_t seed, std::string_view purpose, std::size_t block) {
    return RandomStream(static_cast<std::uint32_t>(Digest{}.add(seed).add(purpose).add(block).low));
}

std::vector<double> values_in_order(const Value& init, std::size_t count, std::uint32_t seed) {
    if (init.is_object()) {
        RandomStream stream(seed);
        return sample(*init.object(), count, stream).values;
    }
    const Array& given = *init.array();
    if (given.size() == count) return given.values;
    if (given.size() == 1) return std::vector<double>(count, given.values[0]);
    throw Error(Exit::bad_input, fmt::format("init has {} values, but there are {} entries\n"
                                             "give one value for each entry, one for all, or a distribution",
                                             given.size(), count));
}

std::vector<double> values_in_blocks(const Value& init, std::size_t count, std::uint32_t seed) {
    if (!init.is_object() || is_given_in_order(*init.object())) return values_in_order(init, count, seed);
    std::vector<double> values(count);
    for_each_block(count, block_entries, [&](std::size_t block, std::size_t first, std::size_t last) {
        RandomStream stream = block_stream(seed, "values", block);
        std::ranges::copy(sample(*init.object(), last - first, stream).values, &values[first]);
    });
    return values;
}

ir::Weights from_pairs(const Array& pairs, const std::vector<double>& values, std::size_t rows, std::size_t columns) {
    ir::Pattern matrix{std::vector<std::uint64_t>(rows + 1), std::vector<std::uint32_t>(values.size())};
    Array by_rows = Array::filled({values.size()});
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double row = pairs.values[2 * i];
        const double column = pairs.values[2 * i + 1];
        if (row < 0 || row >= static_cast<double>(rows) || column < 0 || column >= static_cast<double>(columns)) {
            throw Error(Exit::bad_input,
                        fmt::format("indices holds the pair [{}, {}]\n"
                                    "that lies outside its matrix of {} x {}, whose indices start at 0",
                                    row, column, rows, columns));
        }
        ++matrix.row_starts[static_cast<std::size_t>(row) + 1];
    }
    std::partial_sum(matrix.row_starts.begin(), matrix.row_starts.end(), matrix.row_starts.begin());
    std::vector<std::uint64_t> next = matrix.row_starts;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::uint64_t place = next[static_cast<std::size_t>(pairs.values[2 * i])]++;
        matrix.columns[place] = static_cast<std::uint32_t>(pairs.values[2 * i + 1]);
        by_rows.values[place] = values[i];
    }
    return {share(std::move(by_rows)), std::make_shared<ir::Pattern>(std::move(matrix))};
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

}  // namespace

ir::Weights make_sparse(const Object& sparse, std::size_t rows, std::size_t columns, std::uint32_t seed) {
    if (const ArrayPtr pairs = sparse.array("indices")) {
        return from_pairs(*pairs, values_in_order(sparse["init"], pairs->size() / 2, seed), rows, columns);
    }
    ir::Pattern matrix = sparse.is_set("fan_in") ? pattern_by_fan_in(sparse.count("fan_in"), rows, columns, seed)
                                                 : pattern_by_chance(sparse.number("probability"), rows, columns, seed);
    Array values = Array::vector(values_in_blocks(sparse["init"], matrix.columns.size(), seed));
    return {share(std::move(values)), std::make_shared<ir::Pattern>(std::move(matrix))};
}

}  // namespace nefsim::types
