#include "support/suggest.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "support/letters.hpp"

namespace nefsim {
namespace {

constexpr std::size_t longest_compared = 200;  // the distance takes quadratic time
constexpr std::size_t most_listed = 20;

/// The number of insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(const std::string& a, const std::string& b) {
    std::vector<std::size_t> before(b.size() + 1), above(b.size() + 1), row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        before.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (swapped) row[j] = std::min(row[j], before[j - 2] + 1);
        }
    }
    return row.back();
}

bool are_alike(const std::string& a, const std::string& b, std::size_t distance) {
    const auto& [shorter, longer] = a.size() < b.size() ? std::tie(a, b) : std::tie(b, a);
    return distance <= (longer.size() + 1) / 2 || (shorter.size() >= 3 && longer.find(shorter) != std::string::npos);
}

}  // namespace

std::vector<std::string> nearest_names(std::string_view name, const std::vector<std::string>& known) {
    const std::string wanted = lower_case(name.substr(0, longest_compared));
    std::vector<std::string> nearest;
    std::size_t least = std::string::npos;
    for (const std::string& candidate : known) {
        const std::string lower = lower_case(candidate.substr(0, longest_compared));
        const std::size_t distance = edit_distance(wanted, lower);
        if (distance > least || !are_alike(wanted, lower, distance)) continue;
        if (distance < least) nearest.clear();
        least = distance;
        nearest.push_back(candidate);
    }
    std::sort(nearest.begin(), nearest.end());
    nearest.erase(std::unique(nearest.begin(), nearest.end()), nearest.end());
    return nearest;
}

std::string did_you_mean(std::string_view name, const std::vector<std::string>& known) {
    const std::vector<std::string> nearest = nearest_names(name, known);
    if (nearest.empty()) return "";
    const std::size_t listed = std::min(nearest.size(), most_listed);
    std::string line = "\ndid you mean ";
    for (std::size_t i = 0; i < listed; ++i) {
        if (i > 0) line += i + 1 == nearest.size() ? " or " : ", ";
        line += "'" + nearest[i] + "'";
    }
    if (listed < nearest.size()) line += " or one of " + std::to_string(nearest.size() - listed) + " others";
    return line + "?";
}

std::string did_you_mistype(std::string_view name, const std::vector<std::string>& known) {
    const std::string typed = lower_case(name.substr(0, longest_compared));
    std::vector<std::string> close = known;
    std::erase_if(close, [&](const std::string& candidate) {
        const std::string lower = lower_case(candidate.substr(0, longest_compared));
        const bool is_stem =
            std::min(typed.size(), lower.size()) >= 3 && (typed.starts_with(lower) || lower.starts_with(typed));
        return !is_stem && edit_distance(typed, lower) > std::max<std::size_t>(1, lower.size() / 3);
    });
    return did_you_mean(name, close);
}

}  // namespace nefsim
