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
    // Readers add the parts up themselves, which saves a phase, unless many would repeat the work. But in a GPU's
    // stages a sum takes all steps side by side, while a reader with state would wait for each part in each step.
    const bool is_slow_to_read = parts.parts >= 16 && work_.is_staged(writer) && work_.machine.tuning.lanes > 1;
    if (parts.parts == 1 || (reads_[sum.result] <= 16ULL * total.size && !is_slow_to_read)) {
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
