#include <algorithm>
#include <cmath>
#include <optional>

#include "ir/terms.hpp"
#include "passes/analysis.hpp"
#include "passes/rewrites.hpp"

namespace nefsim::passes {
namespace {

constexpr std::uint32_t most_columns = 8, most_dimensions = 32;

using Column = std::vector<double>;

/// The number that turns a column of the encoders into `column`, if there is one.
std::optional<double> ratio_of(const Column& column, const Array& encoders, std::size_t dimension) {
    const std::size_t peak =
        std::ranges::max_element(column, {}, [](double x) { return std::abs(x); }) - column.begin();
    if (encoders(peak, dimension) == 0) return {};
    const double ratio = column[peak] / encoders(peak, dimension);
    for (std::size_t i = 0; i < column.size(); ++i) {
        if (std::abs(ratio * encoders(i, dimension) - column[i]) > 1e-15 * std::abs(column[i])) return {};
    }
    return ratio;
}

/// A dimension whose encoders, times a number, are `column`. It is added if there is none.
std::pair<std::uint32_t, double> dimension_for(ir::Neurons& neurons, const Column& column) {
    const std::uint32_t before = neurons.vector.size;
    for (std::uint32_t j = 0; j < before; ++j) {
        if (const auto ratio = ratio_of(column, *neurons.encoders, j)) return {j, *ratio};
    }
    Array encoders = Array::filled({neurons.count, ++neurons.vector.size});
    for (std::size_t i = 0; i < neurons.count; ++i) {
        for (std::size_t j = 0; j < before; ++j) encoders(i, j) = (*neurons.encoders)(i, j);
        encoders(i, before) = column[i];
    }
    neurons.encoders = share(std::move(encoders));
    return {before, 1};
}

std::size_t move_into_encoders(ir::Neurons& neurons, ir::Input& input, const ArrayPtr& gain, const Uses& uses) {
    return std::erase_if(input.terms, [&](const ir::Term& term) {
        const auto* product = uses.written_by<ir::MatrixProduct>(term.signal);
        if (!product || term.delayed || 2 * term.count < neurons.count) return false;
        const std::uint32_t columns = product->input.size;
        if (columns > most_columns || neurons.vector.size + columns > most_dimensions) return false;
        const ir::Definition source(product->input);
        for (std::uint32_t j = 0; j < columns; ++j) {
            Column column(neurons.count);
            for (std::size_t i = 0; i < term.count; ++i)
                column[term.to + i] = (gain ? gain->values[term.to + i] : 1) * (*product->weights)(term.from + i, j);
            const auto [dimension, ratio] = dimension_for(neurons, column);
            source.expand({term.signal, j, dimension, 1, ratio * term.weight}, neurons.vector.terms);
        }
        ir::normalize(neurons.vector);
        return true;
    });
}

}  // namespace

std::size_t encode_currents(ir::Graph& graph) {
    const Uses uses(graph);
    std::size_t moved = 0;
    for (ir::Operator& op : graph.operators) {
        auto* neurons = op.as<ir::Neurons>();
        if (!neurons) continue;
        moved += move_into_encoders(*neurons, neurons->gained, neurons->gain, uses);
        moved += move_into_encoders(*neurons, neurons->current, nullptr, uses);
    }
    return moved;
}

}  // namespace nefsim::passes
