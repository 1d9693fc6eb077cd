#include "ir/learned.hpp"

namespace nefsim::ir {

Learned learned_by(const Operator& op) {
    if (const auto* product = op.as<LearnedProduct>()) return {product->saved_as, nullptr, {{"", &product->weights}}};
    if (const auto* graded = op.as<GradedSynapses>())
        return {graded->saved_as, graded->listing, {{"weight", &graded->weights}}};
    const auto* synapses = op.as<EventSynapses>();
    if (synapses == nullptr) return {};
    if (synapses->weights.is_matrix()) return {synapses->saved_as, nullptr, {{"", &synapses->weights}}};
    Learned learned{synapses->saved_as, synapses->listing, {{"weight", &synapses->weights}}};
    for (std::size_t i = 0; i < synapses->state.size(); ++i)
        learned.arrays.emplace_back(synapses->state_names[i], &synapses->state[i]);
    return learned;
}

}  // namespace nefsim::ir
