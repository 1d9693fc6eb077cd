#include "passes/analysis.hpp"

#include <algorithm>
#include <iterator>

#include "ir/visit.hpp"

namespace nefsim::passes {

Uses::Uses(ir::Graph& graph)
    : graph_(graph), writers_(graph.signals.size(), ir::no_operator), reads_(graph.signals.size()) {
    std::vector<const ir::Input*> last_reader(reads_.size());
    for (ir::OperatorId id = 0; id < graph.operators.size(); ++id) {
        ir::for_each_output(graph.operators[id], [&](ir::SignalId signal) { writers_[signal] = id; });
        ir::for_each_input(graph.operators[id], [&](const ir::Input& input) {
            for (const ir::Term& term : input.terms) {
                Reads& reads = reads_[term.signal];
                (term.delayed ? reads.delayed : reads.undelayed) = true;
                if (last_reader[term.signal] != &input) ++reads.inputs;
                last_reader[term.signal] = &input;
            }
        });
    }
}

ir::Neurons* Uses::activity_of(ir::SignalId signal) const {
    auto* neurons = written_by<ir::Neurons>(signal);
    return neurons && neurons->activity == signal ? neurons : nullptr;
}

bool Uses::is_read_alike(ir::SignalId signal) const {
    return reads_[signal].delayed != reads_[signal].undelayed && !graph_.signals[signal].initial;
}

std::size_t entry_count(std::span<const ir::Term> terms) {
    std::size_t count = 0;
    for (const ir::Term& term : terms) count += term.count;
    return count;
}

ir::SignalId only_signal(const ir::Input& input) {
    if (input.terms.empty()) return ir::no_signal;
    const ir::SignalId first = input.terms[0].signal;
    const bool all = std::ranges::all_of(input.terms, [&](const ir::Term& term) { return term.signal == first; });
    return all ? first : ir::no_signal;
}

ir::Neurons* decoded_neurons(const ir::MatrixProduct& product, const Uses& uses) {
    const ir::SignalId signal = only_signal(product.input);
    if (signal == ir::no_signal || std::ranges::any_of(product.input.terms, &ir::Term::delayed)) return nullptr;
    ir::Neurons* neurons = uses.activity_of(signal);
    return neurons && covers_enough(entry_count(product.input.terms), *neurons) ? neurons : nullptr;
}

bool covers_enough(std::size_t entries, const ir::Neurons& neurons) { return 4 * entries >= neurons.count; }

bool is_tiny(const Array& matrix) { return matrix.size() <= 64 || (matrix.columns() <= 4 && matrix.size() <= 16384); }

ArrayPtr scatter_columns(const ArrayPtr& weights, const ir::Input& input, std::uint32_t size) {
    if (input.is_plain() && input.size == size) return weights;
    Array scattered = Array::filled({weights->rows(), size});
    for (std::size_t row = 0; row < weights->rows(); ++row) {
        for (const ir::Term& term : input.terms) {
            for (std::size_t i = 0; i < term.count; ++i) {
                scattered(row, term.from + i) += term.weight * (*weights)(row, term.to + i);
            }
        }
    }
    return share(std::move(scattered));
}

void append(ir::Graph& graph, std::vector<ir::Operator> added) {
    std::ranges::move(added, std::back_inserter(graph.operators));
}

}  // namespace nefsim::passes
