#include "ir/terms.hpp"

#include <algorithm>
#include <tuple>

namespace nefsim::ir {
namespace {

/// Terms can only combine if they shift the same signal by the same amount.
auto diagonal(const Term& term) {
    return std::tuple(term.signal, term.delayed, std::int64_t{term.from} - std::int64_t{term.to});
}

/// Folds each term into the one kept before it, wherever `absorb` does so.
template <class Absorb>
void combine_neighbours(std::vector<Term>& terms, Absorb absorb) {
    std::size_t last = 0;
    for (std::size_t next = 1; next < terms.size(); ++next) {
        if (diagonal(terms[last]) != diagonal(terms[next]) || !absorb(terms[last], terms[next])) {
            terms[++last] = terms[next];
        }
    }
    terms.resize(last + 1);
}

bool add_equal(Term& kept, const Term& next) {
    if (kept.to != next.to || kept.count != next.count) return false;
    kept.weight += next.weight;
    return true;
}

bool join_runs(Term& kept, const Term& next) {
    if (kept.to + kept.count != next.to || kept.weight != next.weight) return false;
    kept.count += next.count;
    return true;
}

bool by_target(const Term& a, const Term& b) {
    return std::tie(a.to, a.signal, a.delayed, a.from, a.count) < std::tie(b.to, b.signal, b.delayed, b.from, b.count);
}

}  // namespace

void normalize(Input& input) {
    auto& terms = input.terms;
    std::erase_if(terms, [](const Term& term) { return term.count == 0; });
    // Joined runs may equal another term, and terms that were added up may continue a run.
    for (std::size_t before = 0; terms.size() > 1 && terms.size() != before;) {
        before = terms.size();
        std::ranges::sort(terms, [](const Term& a, const Term& b) {
            return std::tuple(diagonal(a), a.to, a.count, a.weight) < std::tuple(diagonal(b), b.to, b.count, b.weight);
        });
        combine_neighbours(terms, add_equal);
        combine_neighbours(terms, join_runs);
    }
    std::ranges::sort(terms, by_target);
}

Definition::Definition(Input input) : input_(std::move(input)) {
    normalize(input_);
    ends_.resize(input_.terms.size());
    index(0, ends_.size());
}

std::uint32_t Definition::index(std::size_t first, std::size_t last) {
    if (first == last) return 0;
    const std::size_t middle = (first + last) / 2;
    const Term& term = input_.terms[middle];
    return ends_[middle] = std::max({index(first, middle), term.to + term.count, index(middle + 1, last)});
}

void Definition::expand(const Term& read, std::vector<Term>& terms) const { expand(read, 0, ends_.size(), terms); }

void Definition::expand(const Term& read, std::size_t first, std::size_t last, std::vector<Term>& terms) const {
    const std::size_t middle = (first + last) / 2;
    if (first == last || ends_[middle] <= read.from) return;
    expand(read, first, middle, terms);
    const Term& term = input_.terms[middle];
    if (term.to >= read.from + read.count) return;
    const std::uint32_t begin = std::max(term.to, read.from);
    const std::uint32_t end = std::min(term.to + term.count, read.from + read.count);
    if (begin < end) {
        terms.push_back({term.signal, term.from + (begin - term.to), read.to + (begin - read.from), end - begin,
                         term.weight * read.weight, term.delayed || read.delayed});
    }
    expand(read, middle + 1, last, terms);
}

Input substitute(const Input& reader, SignalId signal, const Definition& definition) {
    Input result{reader.size, {}};
    for (const Term& term : reader.terms) {
        if (term.signal == signal) {
            definition.expand(term, result.terms);
        } else {
            result.terms.push_back(term);
        }
    }
    normalize(result);
    return result;
}

Input substitute(const Input& reader, SignalId signal, const Input& definition) {
    return substitute(reader, signal, Definition(definition));
}

}  // namespace nefsim::ir
