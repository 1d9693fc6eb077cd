#include <algorithm>
#include <span>
#include <tuple>

#include "ir/terms.hpp"
#include "ir/visit.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

/// A filter that only one input reads, with the range of that input to which it adds.
struct Candidate {
    const ir::Filter* filter = nullptr;
    std::span<const ir::Term> reads;
    std::uint32_t begin = 0;
    std::uint32_t end = 0;

    auto kind() const { return std::tie(filter->dynamics, reads.front().delayed); }
};

/// Filtering a value before it is copied to several places is cheaper than after.
bool reads_an_element_twice(std::span<const ir::Term> by_source) {
    return std::ranges::adjacent_find(by_source, [](const ir::Term& a, const ir::Term& b) {
               return a.from + a.count > b.from;
           }) != by_source.end();
}

class Merger {
public:
    explicit Merger(ir::Graph& graph) : graph_(graph), uses_(graph), merged_(graph.signals.size()) {}

    std::size_t run() {
        for (ir::Operator& op : graph_.operators) {
            // A filter that was merged away has handed on its input already.
            const auto* filter = op.as<ir::Filter>();
            if (filter && merged_[filter->output]) continue;
            ir::for_each_input(op, [&](ir::Input& input) { merge_in(input); });
        }
        append(graph_, std::move(added_));
        return saved_;
    }

private:
    bool is_mergeable(const ir::Term& term) const {
        return uses_.written_by<ir::Filter>(term.signal) && uses_.has_one_reader(term.signal) &&
               uses_.is_read_alike(term.signal);
    }

    /// Sorted so that those which can merge are neighbours.
    void find_candidates(const ir::Input& input) {
        reads_.clear();
        candidates_.clear();
        for (const ir::Term& term : input.terms) {
            if (is_mergeable(term)) reads_.push_back(term);
        }
        std::ranges::sort(reads_, {}, [](const ir::Term& term) { return std::tie(term.signal, term.from, term.to); });
        for (auto first = reads_.begin(), last = first; first != reads_.end(); first = last) {
            Candidate candidate{uses_.written_by<ir::Filter>(first->signal), {}, input.size, 0};
            for (; last != reads_.end() && last->signal == first->signal; ++last) {
                candidate.begin = std::min(candidate.begin, last->to);
                candidate.end = std::max(candidate.end, last->to + last->count);
            }
            candidate.reads = {first, last};
            if (!reads_an_element_twice(candidate.reads)) candidates_.push_back(candidate);
        }
        std::ranges::sort(candidates_, [](const Candidate& a, const Candidate& b) {
            if (a.kind() != b.kind()) return a.kind() < b.kind();
            return std::tie(a.begin, a.filter->output) < std::tie(b.begin, b.filter->output);
        });
    }

    void merge_in(ir::Input& input) {
        if (input.terms.size() < 2) return;
        find_candidates(input);
        std::vector<ir::Term> replacements;
        for (auto first = candidates_.begin(), last = first; first != candidates_.end(); first = last) {
            std::uint32_t end = first->end;
            std::size_t filtered = first->filter->input.size;
            for (++last; last != candidates_.end() && last->kind() == first->kind() && last->begin < end; ++last) {
                end = std::max(end, last->end);
                filtered += last->filter->input.size;
            }
            if (last - first > 1 && end - first->begin < filtered) replacements.push_back(merge({first, last}, end));
        }
        if (replacements.empty()) return;
        std::erase_if(input.terms, [&](const ir::Term& term) { return merged_[term.signal]; });
        input.terms.insert(input.terms.end(), replacements.begin(), replacements.end());
        ir::normalize(input);
    }

    /// Adds the one filter that does the work of `group`, and returns the term that reads it.
    ir::Term merge(std::span<const Candidate> group, std::uint32_t end) {
        const Candidate& first = group.front();
        ir::Input sum{end - first.begin, {}};
        for (const Candidate& candidate : group) {
            const ir::Definition definition(candidate.filter->input);
            for (ir::Term read : candidate.reads) {
                read.to -= first.begin;
                read.delayed = false;
                definition.expand(read, sum.terms);
            }
            merged_[candidate.filter->output] = true;
        }
        ir::normalize(sum);
        const ir::Term read{graph_.add_signal(sum.size), 0, first.begin, sum.size, 1, first.reads.front().delayed};
        added_.push_back({ir::Filter{first.filter->dynamics, std::move(sum), read.signal},
                          uses_.writer(first.filter->output).member});
        saved_ += group.size() - 1;
        return read;
    }

    ir::Graph& graph_;
    Uses uses_;
    std::vector<bool> merged_;
    std::vector<ir::Term> reads_;
    std::vector<Candidate> candidates_;
    std::vector<ir::Operator> added_;
    std::size_t saved_ = 0;
};

}  // namespace

std::size_t merge_filters(ir::Graph& graph) { return Merger(graph).run(); }

}  // namespace nefsim::passes
