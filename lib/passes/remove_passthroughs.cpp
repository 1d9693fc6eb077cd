#include <algorithm>
#include <numeric>
#include <optional>

#include "ir/order.hpp"
#include "ir/terms.hpp"
#include "ir/visit.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

/// A Sum costs a phase of the step, which is worth several times its arithmetic.
constexpr std::size_t allowed_growth = 4;
/// Copying ever longer lists of terms down a chain of Sums would take quadratic time.
constexpr std::size_t most_terms_per_element_in_chain = 32;

struct Passthrough {
    std::vector<ir::Term> reads;
    bool feeds_sum = false;
    bool bypassed = false;
    std::optional<ir::Definition> definition;  // set once it is known to be worth substituting
};

class Substitution {
public:
    explicit Substitution(ir::Graph& graph)
        : graph_(graph), places_(graph.signals.size(), none), starts_from_zero_(graph.signals.size()) {
        std::uint32_t sums = 0;
        for (const ir::Operator& op : graph.operators) {
            if (const auto* sum = op.as<ir::Sum>()) places_[sum->output] = sums++;
            ir::for_each_output(op, [&](ir::SignalId signal) {
                starts_from_zero_[signal] = !op.as<ir::Constant>() && !graph.signals[signal].initial;
            });
        }
        passthroughs_.resize(sums);
    }

    std::size_t run() {
        if (passthroughs_.empty()) return 0;
        collect_reads();
        for (const ir::OperatorId id : ir::step_order(graph_)) {
            auto* sum = graph_.operators[id].as<ir::Sum>();
            if (!sum) continue;
            substitute(sum->input);
            Passthrough& passthrough = *find(sum->output);
            if (is_worthwhile(sum->input, passthrough)) passthrough.definition.emplace(sum->input);
        }
        for (ir::Operator& op : graph_.operators) {
            ir::for_each_input(op, [&](ir::Input& input) { substitute(input); });
        }
        return std::ranges::count_if(passthroughs_, &Passthrough::bypassed);
    }

private:
    static constexpr std::uint32_t none = UINT32_MAX;

    Passthrough* find(ir::SignalId signal) {
        return places_[signal] == none ? nullptr : &passthroughs_[places_[signal]];
    }

    void collect_reads() {
        for (const ir::Operator& op : graph_.operators) {
            ir::for_each_term(op, [&](const ir::Term& term) {
                Passthrough* passthrough = find(term.signal);
                if (!passthrough) return;
                passthrough->reads.push_back(term);
                if (op.as<ir::Sum>()) passthrough->feeds_sum = true;
            });
        }
    }

    bool is_worthwhile(const ir::Input& definition, const Passthrough& passthrough) {
        if (definition.terms.size() <= 1) return true;
        // Summing the changes gives the terms on each element; summing again, the entries before each element.
        entries_before_.assign(std::size_t{definition.size} + 2, 0);
        for (const ir::Term& term : definition.terms) {
            ++entries_before_[term.to + 1];
            --entries_before_[term.to + term.count + 1];
        }
        std::partial_sum(entries_before_.begin(), entries_before_.end(), entries_before_.begin());
        std::partial_sum(entries_before_.begin(), entries_before_.end(), entries_before_.begin());

        std::size_t with_sum = entries_before_[definition.size];
        if (passthrough.feeds_sum && with_sum > most_terms_per_element_in_chain * definition.size) return false;
        std::size_t without_sum = 0;
        for (const ir::Term& read : passthrough.reads) {
            with_sum += read.count;
            without_sum += entries_before_[read.from + read.count] - entries_before_[read.from];
        }
        return without_sum <= allowed_growth * with_sum;
    }

    /// Appends the terms that replace `read` to `terms_`, if there are such.
    bool expand(const ir::Term& read) {
        Passthrough* passthrough = find(read.signal);
        if (!passthrough || !passthrough->definition || (read.delayed && !starts_from_zero_[read.signal])) return false;
        const std::size_t first = terms_.size();
        ir::Term undelayed = read;
        undelayed.delayed = false;
        passthrough->definition->expand(undelayed, terms_);
        for (std::size_t i = first; read.delayed && i < terms_.size(); ++i) {
            if (terms_[i].delayed || !starts_from_zero_[terms_[i].signal]) {
                terms_.resize(first);
                return false;
            }
            terms_[i].delayed = true;
        }
        passthrough->bypassed = true;
        return true;
    }

    void substitute(ir::Input& input) {
        terms_.clear();
        bool changed = false;
        for (const ir::Term& term : input.terms) {
            if (expand(term)) {
                changed = true;
            } else {
                terms_.push_back(term);
            }
        }
        if (!changed) return;
        input.terms = terms_;
        ir::normalize(input);
    }

    ir::Graph& graph_;
    std::vector<std::uint32_t> places_;   // for each signal, in `passthroughs_`
    std::vector<bool> starts_from_zero_;  // for each signal: a delayed read is allowed, and gives 0 in step 1
    std::vector<Passthrough> passthroughs_;
    std::vector<std::size_t> entries_before_;
    std::vector<ir::Term> terms_;
};

}  // namespace

std::size_t remove_passthroughs(ir::Graph& graph) { return Substitution(graph).run(); }

}  // namespace nefsim::passes
