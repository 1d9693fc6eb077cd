// Devices and graphs to plan for.
#pragma once
#include "lower/lower.hpp"
#include "passes/sketch.hpp"

namespace nefsim::testing {

inline const target::Target cpu({.compute_units = 8, .float_width = 8});
inline const target::Target nvidia({.kind = "gpu", .vendor = "NVIDIA", .has_ptx = true, .compute_units = 132});
inline const target::Target other_gpu({.kind = "gpu", .compute_units = 60});
inline constexpr plan::Options long_run{.steps = 100'000};

enum class Wiring { forward, own_loops, one_ring };

/// One-dimensional ensembles that share an input. The last is probed.
inline ir::Graph ensembles(std::uint32_t count, Wiring wiring, unsigned seed = 1) {
    constexpr std::uint32_t neurons = 256;
    Sketch sketch(seed);
    const ir::Input source = sketch.source(1);
    std::vector<std::size_t> places;
    std::vector<ir::Input> outputs;
    for (std::uint32_t i = 0; i < count; ++i) {
        places.push_back(sketch.graph.operators.size());
        sketch.neurons(neurons, source);
        const ir::SignalId decoded = sketch.graph.add_signal(1);
        auto& added = sketch.last<ir::Neurons>();
        added.activity = added.total_current = ir::no_signal;
        added.readouts = {{sketch.array({1, neurons}), decoded}};
        outputs.push_back(sketch.synapse(sketch.graph.whole(decoded), 0.1 / seed));
    }
    for (std::uint32_t i = 0; i < count && wiring != Wiring::forward; ++i) {
        const ir::Input& back = outputs[wiring == Wiring::own_loops ? i : (i + 1) % count];
        sketch.graph.operators[places[i]].as<ir::Neurons>()->vector.terms.push_back(back.terms[0]);
    }
    sketch.probe(outputs.back());
    return sketch.graph;
}

}  // namespace nefsim::testing
