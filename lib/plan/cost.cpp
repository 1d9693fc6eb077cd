#include "plan/cost.hpp"

#include <algorithm>

namespace nefsim::plan {
namespace {

constexpr double spiking_share = 0.1;  // of neurons, in one step

double real(std::size_t count) { return static_cast<double>(count); }

/// What depends on an operator's kind, apart from reading its inputs and writing its outputs.
struct Own {
    const Work& work;
    const Notes& notes;

    double packs(double values) const { return values / work.machine.width; }
    double bytes(double values) const { return values * work.machine.real_bytes; }
    double singly(double values) const { return work.machine.is_cpu() ? values : packs(values) * 3; }
    double active() const { return notes.spike_height > 0 ? spiking_share : 1; }

    Effort operator()(const ir::Filter& filter) const {
        double states = 1;
        double flops = 4;
        if (const auto* system = std::get_if<ir::StateSpace>(&filter.dynamics)) {
            states = real(system->b.size());
            flops = 2 * (states + 1) * (states + 1);
        } else if (const auto* sum = std::get_if<ir::MovingSum>(&filter.dynamics)) {
            states = real(sum->taps.size());
            flops = 2 * states;
        }
        const double size = filter.input.size;
        return {std::max(packs(size), 0.2) * (flops + 6), size * flops, 0, bytes(2 * size * states)};
    }
    Effort operator()(const ir::MatrixProduct& product) const {
        const double weights = real(product.weights->size()) * active();
        return {60 + 3 * packs(weights), 2 * weights, 0, bytes(weights)};
    }
    Effort operator()(const ir::LearnedProduct& product) const {
        const double weights = real(product.weights->size());
        const double flops = 2 + 4 * real(product.rules.size());
        return {100 + (4 + flops) * packs(weights), flops * weights, 0, bytes(2 * weights)};
    }
    Effort operator()(const ir::WeightChange& change) const {
        const double weights = real(change.rows) * change.columns;
        return {60 + 8 * packs(weights) + 20.0 * change.rows, 4 * weights};
    }
    Effort operator()(const ir::SparseProduct& product) const {
        // Networks that are wired neuron by neuron fire more slowly than those that represent values.
        const double entries = real(product.weights->values.size()) * (notes.spike_height > 0 ? 0.02 : 1);
        const double scan =
            notes.spike_height > 0 ? 10 * packs(product.input.size) : 8 * real(product.weights->row_starts.size());
        return {60 + 4 * singly(entries) + scan, 2 * entries, bytes(2 * entries)};
    }
    Effort operator()(const ir::Convolution& convolution) const {
        const double products =
            real(convolution.kernel->size()) * convolution.output_size[0] * convolution.output_size[1];
        return {60 + 4 * singly(products), 2 * products};
    }
    Effort operator()(const ir::Expression& /*expression*/) const {
        const double flops = real(notes.expression->flops);
        return {100 + 4 * singly(flops), flops};
    }
    Effort operator()(const ir::Noise& noise) const {
        const double size = work.graph.size_of(noise.output);
        return {100 + 100 * singly(size), 100 * size};
    }
    Effort operator()(const ir::Neurons& neurons) const {
        const NeuronsClass needs = needs_of(neurons);
        double states = 0;
        for (const auto& stage : neurons.stages) states += real(stage.state.size());
        const double weights = needs.dimensions + needs.outputs;
        return {tile_cost(needs) + pack_cost(needs) * real(work.machine.packs(neurons.count)),
                neurons.count * (2 * weights + (states > 0 ? 30 : 10)), 0,
                bytes(neurons.count * (1 + weights + 2 * states))};
    }
    template <class Other>
    Effort operator()(const Other& /*other*/) const {
        return {10};
    }
};

}  // namespace

std::uint32_t readout_rows(const ir::Neurons& neurons) {
    std::size_t rows = 0;
    for (const ir::Readout& readout : neurons.readouts) rows += readout.weights->rows();
    return static_cast<std::uint32_t>(rows);
}

NeuronsClass needs_of(const ir::Neurons& neurons) {
    const bool taps_state = std::ranges::any_of(neurons.states, [](ir::SignalId s) { return s != ir::no_signal; });
    return {neurons.vector.size,
            readout_rows(neurons),
            !neurons.gained.terms.empty(),
            !neurons.current.terms.empty(),
            neurons.activity != ir::no_signal,
            taps_state || neurons.total_current != ir::no_signal};
}

double pack_cost(const NeuronsClass& kind) {
    return 28 + kind.dimensions + kind.outputs + (kind.gained ? 8 : 0) + (kind.current ? 8 : 0) +
           (kind.taps_activity ? 3 : 0) + (kind.taps_insides ? 8 : 0);
}

double tile_cost(const NeuronsClass& kind) { return 70 + 4 * (kind.dimensions + kind.outputs); }

Effort effort(const Work& work, ir::OperatorId id) {
    const ir::Operator& op = work.graph.operators[id];
    if (op.as<ir::Constant>() != nullptr) return {};
    const Own own{work, work.notes[id]};
    Effort total = std::visit(own, op.kind);
    for (const ir::Input* input : ir::inputs(op)) {
        for (const ir::Term& term : input->terms) {
            total.cost += 4 * (term.count >= work.machine.width ? own.packs(term.count) : own.singly(term.count));
            total.flops += 2.0 * term.count;
            total.bytes += own.bytes(term.count);
        }
    }
    for (const ir::SignalId output : ir::outputs(op)) total.bytes += own.bytes(work.graph.size_of(output));
    return total;
}

}  // namespace nefsim::plan
