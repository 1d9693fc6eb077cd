// Steady rates for many currents at once, from the same equations that the device runs.
#include <algorithm>
#include <array>

#include "expr/program.hpp"
#include "types/equations.hpp"
#include "types/host_model.hpp"
#include "types/neuron_model.hpp"

namespace nefsim::types {
namespace host {
#include "kernels/neurons/izhikevich.cl"
#include "kernels/neurons/lif_rate.cl"
#include "kernels/neurons/rectified_linear.cl"
#include "kernels/neurons/sigmoid.cl"
#include "kernels/neurons/tanh.cl"
}  // namespace host

namespace {

/// Neurons are measured this many at a time, so that their state stays in the nearest cache.
constexpr std::size_t block_size = 256;

template <auto rate, class Parameters>
void apply(Parameters parameters, std::span<double> currents) {
    double* values = currents.data();
    const std::size_t count = currents.size();
#pragma omp simd
    for (std::size_t i = 0; i < count; ++i) values[i] = rate(parameters, values[i]);
}

// A function of its own, so that the state is not turned into an array with an entry for each vector lane.
double step_izhikevich(host::IzhikevichParams parameters, double& voltage, double& recovery, double current) {
    host::IzhikevichState state{voltage, recovery};
    const double output = host::izhikevich_step(parameters, &state, current, measuring_dt);
    voltage = state.voltage;
    recovery = state.recovery;
    return output;
}

NEFSIM_VECTORIZED void measure_izhikevich(host::IzhikevichParams parameters, std::span<double> currents) {
    std::array<double, block_size> voltage{}, recovery{}, total{};
    const std::size_t count = currents.size();
    for (int step = 0; step <= measuring_steps; ++step) {
#pragma omp simd
        for (std::size_t i = 0; i < count; ++i) {
            total[i] += step_izhikevich(parameters, voltage[i], recovery[i], currents[i]);
        }
        if (step == 0) total.fill(0);
    }
    for (std::size_t i = 0; i < count; ++i) currents[i] = total[i] / measuring_steps;
}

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
        for (const NamedValues& parameter : equations_.parameters) add_variable(*parameter.values, offset);
        if (!equations_.rate) return measure(currents, offset);
        variables_.push_back({currents.data(), 1});
        evaluator_.run(currents.size(), variables_, std::array{currents.data()});
    }

private:
    using Block = std::array<double, block_size>;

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
        for (const NamedValues& state : equations_.state) results.push_back(add_variable(*state.values, offset));
        variables_.push_back({currents.data(), 1});
        variables_.insert(variables_.end(), equations_.inputs.size(), {&no_input, 0});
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

std::span<double> block_at(std::span<double> currents, std::size_t offset) {
    return currents.subspan(offset, std::min(block_size, currents.size() - offset));
}

}  // namespace

NEFSIM_VECTORIZED void rectified_linear_rates(const Object& neuron, std::span<double> currents) {
    apply<host::rectified_linear_rate>(host::RectifiedLinearParams{neuron.number("amplitude")}, currents);
}

void sigmoid_rates(const Object& neuron, std::span<double> currents) {
    apply<host::sigmoid_rate>(host::SigmoidParams{neuron.number("tau_ref")}, currents);
}

void tanh_rates(const Object& neuron, std::span<double> currents) {
    apply<host::tanh_rate>(host::TanhParams{neuron.number("tau_ref")}, currents);
}

NEFSIM_VECTORIZED void lif_rates(const Object& neuron, std::span<double> currents) {
    apply<host::lif_rate>(
        host::LifRateParams{neuron.number("tau_rc"), neuron.number("tau_ref"), neuron.number("amplitude")}, currents);
}

void izhikevich_rates(const Object& neuron, std::span<double> currents) {
    const host::IzhikevichParams parameters{neuron.number("tau_recovery"), neuron.number("coupling"),
                                            neuron.number("reset_voltage"), neuron.number("reset_recovery")};
#pragma omp parallel for if (currents.size() > 16 * block_size)
    for (std::size_t offset = 0; offset < currents.size(); offset += block_size) {
        measure_izhikevich(parameters, block_at(currents, offset));
    }
}

void equation_rates(const Equations& equations, std::span<double> currents, std::size_t first_neuron,
                    std::size_t n_neurons) {
    EquationCurve curve(equations, first_neuron, n_neurons);
    for (std::size_t offset = 0; offset < currents.size(); offset += block_size) {
        curve.apply(block_at(currents, offset), offset);
    }
}

}  // namespace nefsim::types
