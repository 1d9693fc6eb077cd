#include "ir/wiring.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "ir/draws.hpp"

namespace nefsim::ir {
namespace {

bool is_whole(const Quantiles& table) {
    return table.is_smooth() ? table.thresholds.empty() && table.values.size() == draws::KNOTS
                             : std::ranges::is_sorted(table.thresholds);
}

}  // namespace

std::uint32_t Listing::shortest_delay() const { return delays.empty() ? 0 : std::ranges::min(delays); }
std::uint32_t Listing::longest_delay() const { return delays.empty() ? 0 : std::ranges::max(delays); }

bool Listing::fits(std::size_t row_count, std::size_t column_count) const {
    return columns.size() == size() && (delays.size() == 1 || delays.size() == size()) && longest_delay() < INT32_MAX &&
           (size() == 0 || (std::ranges::max(rows) < row_count && std::ranges::max(columns) < column_count));
}

std::vector<std::pair<const char*, Array>> Listing::arrays() const {
    std::vector<std::pair<const char*, Array>> all;
    all.emplace_back("row", Array::vector({rows.begin(), rows.end()}));
    all.emplace_back("column", Array::vector({columns.begin(), columns.end()}));
    all.emplace_back("delay", delays.size() == 1 ? Array::filled({size()}, delays[0])
                                                 : Array::vector({delays.begin(), delays.end()}));
    return all;
}

std::uint64_t Recipe::size() const { return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}); }

bool Recipe::is_sound() const {
    if (!is_whole(weights) || delays.is_smooth() || !is_whole(delays) || !std::ranges::is_sorted(delays.values) ||
        !std::ranges::all_of(delays.values, [](double steps) { return steps >= 0 && steps <= 0x1p24; }) ||
        rows > INT32_MAX || (!own_rows.empty() && own_rows.size() != counts.size())) {
        return false;
    }
    for (std::size_t column = 0; column < counts.size(); ++column) {
        const std::uint32_t pool = rows - (!own_rows.empty() && own_rows[column] < rows ? 1 : 0);
        if (counts[column] > pool && (!repeats || pool == 0)) return false;
    }
    return true;
}

}  // namespace nefsim::ir
