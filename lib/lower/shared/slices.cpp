#include "lower/shared/slices.hpp"

#include <algorithm>
#include <tuple>

namespace nefsim::lower {

ir::Input Slicer::slice(std::uint32_t first, std::uint32_t count) const {
    ir::Input part{count, {}};
    if (!definition_.input().terms.empty()) definition_.expand({ir::no_signal, first, 0, count}, part.terms);
    std::ranges::sort(part.terms, {}, [](const ir::Term& term) {
        return std::tuple(term.signal, term.delayed, std::int64_t{term.from} - term.to, term.weight, term.to);
    });
    return part;
}

std::vector<std::uint32_t> cut_input(const ir::Input& input, std::uint32_t width, std::uint32_t most) {
    std::vector<std::uint32_t> bounds{input.size};
    for (const ir::Term& term : input.terms) bounds.insert(bounds.end(), {term.to, term.to + term.count});
    std::ranges::sort(bounds);
    std::vector<std::uint32_t> cuts{0};
    while (cuts.back() < input.size) {
        const std::uint32_t first = cuts.back();
        const std::uint32_t span = *std::ranges::upper_bound(bounds, first) - first;
        const std::uint32_t count = first + span == input.size ? span : std::max(span / width, 1U) * width;
        cuts.push_back(std::min(first + std::min(count, most), input.size));
    }
    return cuts;
}

}  // namespace nefsim::lower
