#include "plan/partial_sums.hpp"

#include "ir/visit.hpp"

namespace nefsim::plan {

PartialSums::PartialSums(Work& work) : work_(work), reads_(work.graph.signals.size()), definitions_(reads_.size()) {
    for (const ir::Operator& op : work.graph.operators) {
        ir::for_each_term(op, [&](const ir::Term& term) { reads_[term.signal] += term.count; });
    }
}

ir::SignalId PartialSums::add_parts(std::uint32_t count, std::uint32_t size) {
    const ir::SignalId parts = work_.graph.add_signal(count * size);
    work_.graph.signals[parts].parts = count;
    return parts;
}

void PartialSums::define(const PartialSum& sum, ir::OperatorId writer) {
    const ir::Signal& parts = work_.graph.signals[sum.parts];
    ir::Input total{work_.graph.size_of(sum.result), {}};
    for (std::uint32_t i = 0; i < parts.parts; ++i) {
        total.terms.push_back({sum.parts, sum.first + i * (parts.size / parts.parts), 0, total.size});
    }
    // Readers add the parts up themselves, which saves a phase, unless many would repeat the work.
    if (parts.parts == 1 || reads_[sum.result] <= 16ULL * total.size) {
        definitions_[sum.result] = std::make_unique<ir::Definition>(std::move(total));
        replaced_.push_back(sum);
    } else {
        work_.added.push_back({ir::naming(std::move(total), sum.result), work_.graph.operators[writer].member});
    }
}

std::vector<PartialSum> PartialSums::finish() {
    for (ir::Operator& op : work_.graph.operators) {
        ir::for_each_input(op, [&](ir::Input& input) {
            std::vector<ir::Term> terms;
            for (const ir::Term& term : input.terms) {
                definitions_[term.signal] ? definitions_[term.signal]->expand(term, terms) : terms.push_back(term);
            }
            input.terms = std::move(terms);
        });
    }
    return std::move(replaced_);
}

}  // namespace nefsim::plan
