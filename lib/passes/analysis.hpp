// What several passes need to know about a graph.
#pragma once
#include <span>

#include "ir/graph.hpp"

namespace nefsim::passes {

/// Who writes and reads each signal, as of when this was made. Signals that were added since are unknown to it.
class Uses {
public:
    explicit Uses(ir::Graph& graph);

    ir::Operator& writer(ir::SignalId signal) const { return graph_.operators[writers_[signal]]; }
    /// The signal's writer if it is of this kind, or else null.
    template <class Kind>
    Kind* written_by(ir::SignalId signal) const {
        return writer(signal).as<Kind>();
    }
    /// The neurons whose activity this is, or null.
    ir::Neurons* activity_of(ir::SignalId signal) const;

    bool has_one_reader(ir::SignalId signal) const { return reads_[signal].inputs == 1; }
    bool is_read_delayed(ir::SignalId signal) const { return reads_[signal].delayed; }
    /// Whether all reads have the same delay, and a delayed one starts from zero: only then can a filter move.
    bool is_read_alike(ir::SignalId signal) const;

private:
    struct Reads {
        std::uint32_t inputs = 0;
        bool undelayed = false;
        bool delayed = false;
    };
    ir::Graph& graph_;
    std::vector<ir::OperatorId> writers_;
    std::vector<Reads> reads_;
};

/// The multiply-adds that it takes to gather these terms.
std::size_t entry_count(std::span<const ir::Term> terms);

/// The signal that all terms read, or `no_signal`.
ir::SignalId only_signal(const ir::Input& input);

/// The neurons whose activity, undelayed and a good part of it, is all that the product reads; or null.
ir::Neurons* decoded_neurons(const ir::MatrixProduct& product, const Uses& uses);

/// Whether reading this many activities is enough to pay for weights on all of them.
bool covers_enough(std::size_t entries, const ir::Neurons& neurons);

/// How many times wider a filter may get in order to save a phase of the step.
inline constexpr std::size_t allowed_widening = 4;

/// Whether gathering a term for each weight is no dearer than a product.
bool is_tiny(const Array& matrix);

/// The weights on a whole signal of `size` values that do what `weights` does on `input`, whose terms all read it.
ArrayPtr scatter_columns(const ArrayPtr& weights, const ir::Input& input, std::uint32_t size);

/// Appends operators that a pass had to hold back, since adding one moves the others in memory.
void append(ir::Graph& graph, std::vector<ir::Operator> added);

}  // namespace nefsim::passes
