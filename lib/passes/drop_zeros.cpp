#include <algorithm>

#include "ir/visit.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {

std::size_t drop_zeros(ir::Graph& graph) {
    std::size_t dropped = 0;
    const auto clear_if_zero = [&](auto* product) {
        if (product && std::ranges::all_of(product->weights->values, [](double weight) { return weight == 0; })) {
            for (ir::Term& term : product->input.terms) term.weight = 0;
        }
    };
    for (ir::Operator& op : graph.operators) {
        clear_if_zero(op.as<ir::MatrixProduct>());
        clear_if_zero(op.as<ir::SparseProduct>());
        ir::for_each_input(op, [&](ir::Input& input) {
            dropped += std::erase_if(input.terms, [](const ir::Term& term) { return term.weight == 0; });
        });
    }
    return dropped;
}

}  // namespace nefsim::passes
