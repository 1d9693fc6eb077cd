#include <algorithm>
#include <cmath>
#include <map>

#include "plan/work.hpp"

namespace nefsim::plan {
namespace {

/// The range of the values that have more than `limit` terms, and the most that any has.
struct DeepPart {
    std::uint32_t first = UINT32_MAX, end = 0;
    std::size_t depth = 0;
};

DeepPart deep_part(const ir::Input& input, std::size_t limit) {
    DeepPart part;
    if (input.terms.size() <= limit) return part;
    std::map<std::uint32_t, long> changes;
    for (const ir::Term& term : input.terms) {
        ++changes[term.to];
        --changes[term.to + term.count];
    }
    std::size_t depth = 0;
    for (const auto& [place, change] : changes) {
        if (depth > limit) part.end = place;
        depth += change;
        if (depth > limit) part.first = std::min(part.first, place);
        part.depth = std::max(part.depth, depth);
    }
    return part;
}

}  // namespace

void limit_depth(Work& work, ir::OperatorId reader, ir::Input& input) {
    const DeepPart part = deep_part(input, work.machine.tuning.deepest_sum);
    if (part.end == 0) return;
    const auto sums = static_cast<std::uint32_t>(std::ceil(std::sqrt(part.depth)));
    const std::uint32_t size = part.end - part.first;
    std::ranges::stable_sort(input.terms, {}, &ir::Term::to);
    ir::Input dealt{sums * size, {}};
    ir::Input outer{input.size, {}};
    for (const ir::Term& term : input.terms) {
        const auto piece = [&](std::uint32_t first, std::uint32_t end) {
            first = std::max(first, term.to);
            end = std::max(first, std::min(end, term.to + term.count));
            return ir::Term{term.signal, term.from + (first - term.to), first, end - first, term.weight, term.delayed};
        };
        for (const ir::Term& rest : {piece(0, part.first), piece(part.end, input.size)}) {
            if (rest.count > 0) outer.terms.push_back(rest);
        }
        ir::Term inside = piece(part.first, part.end);
        if (inside.count == 0) continue;
        inside.to += static_cast<std::uint32_t>(dealt.terms.size() % sums) * size - part.first;
        dealt.terms.push_back(inside);
    }
    const ir::SignalId partial = work.add_sum(std::move(dealt), reader).terms[0].signal;
    for (std::uint32_t i = 0; i < sums; ++i) outer.terms.push_back({partial, i * size, part.first, size});
    input = std::move(outer);
}

}  // namespace nefsim::plan
