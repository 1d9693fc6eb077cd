#include "types/rate_curves.hpp"

#include "expr/program.hpp"

namespace nefsim::types {
namespace {

/// Evaluates the rate expression, or else runs the steps, for one block of currents after another.
class EquationCurve {
public:
    EquationCurve(const Equations& equations, std::size_t first_neuron, std::size_t n_neurons)
        : equations_(equations),
          evaluator_(equations.rate ? *equations.rate : *equations.measuring_step),
          first_neuron_(first_neuron),
          n_neurons_(n_neurons),
          buffers_(equations.parameters.size() + equations.state.size()) {}

    /// `offset` is the place of the block among all currents.
    void apply(std::span<double> currents, std::size_t offset) {
        variables_.clear();
        for (const ir::NamedValues& parameter : equations_.parameters) add_variable(*parameter.values, offset);
        if (!equations_.rate) return measure(currents, offset);
        variables_.push_back({currents.data(), 1});
        evaluator_.run(currents.size(), variables_, std::array{currents.data()});
    }

private:
    double* add_variable(const Array& per_neuron, std::size_t offset) {
        Block& block = buffers_[variables_.size()];
        for (std::size_t i = 0; i < block_size; ++i) {
            block[i] = per_neuron.values[per_neuron.size() == 1 ? 0 : first_neuron_ + (offset + i) % n_neurons_];
        }
        variables_.push_back({block.data(), 1});
        return block.data();
    }

    void measure(std::span<double> currents, std::size_t offset) {
        Block output{}, total{};
        const double no_input = 0;
        std::vector<double*> results{output.data()};
        for (const ir::NamedValues& state : equations_.state) results.push_back(add_variable(*state.values, offset));
        variables_.push_back({currents.data(), 1});
        variables_.insert(variables_.end(), equations_.inputs.size() + (equations_.takes_time ? 1 : 0), {&no_input, 0});
        evaluator_.run(currents.size(), variables_, results);
        for (int step = 0; step < measuring_steps; ++step) {
            evaluator_.run(currents.size(), variables_, results);
            for (std::size_t i = 0; i < block_size; ++i) total[i] += output[i];
        }
        for (std::size_t i = 0; i < currents.size(); ++i) currents[i] = total[i] / measuring_steps;
    }

    const Equations& equations_;
    expr::RowEvaluator evaluator_;
    std::size_t first_neuron_;
    std::size_t n_neurons_;
    std::vector<Block> buffers_;
    std::vector<expr::RowEvaluator::Column> variables_;
};

}  // namespace

void equation_rates(const Equations& equations, std::span<double> currents, std::size_t first_neuron,
                    std::size_t n_neurons) {
    EquationCurve curve(equations, first_neuron, n_neurons);
    for (std::size_t offset = 0; offset < currents.size(); offset += block_size) {
        curve.apply(block_at(currents, offset), offset);
    }
}

}  // namespace nefsim::types
