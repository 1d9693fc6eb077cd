// Runs of equal structure, which share one program and each launch. A single run is a batch of one.
#pragma once
#include <functional>
#include <span>

#include "builder/build.hpp"
#include "checkpoint/checkpoint.hpp"
#include "plan/plan.hpp"
#include "support/hash.hpp"

namespace nefsim::run {

/// Computes the output of an `ir::HostCall` in one step. It is called on the thread that advances the engine.
using HostFunction = std::function<void(std::uint64_t step, std::span<const double> input, std::span<double> output)>;

struct Batch {
    /// What sets one run apart.
    struct Run {
        std::uint64_t steps = 0;
        std::vector<std::byte> tables, state, signals;  // as in `plan::Arena::head`
        plan::Contents weights;                         // the host's copy, for as long as it is worth keeping
        std::shared_ptr<const plan::Plan> plan;         // its own, if it learns or has the graph which checkpoints need

        std::vector<HostFunction> host_functions;  // by `ir::HostCall::function`
        /// Of the same graph, from any device and plan. All runs of a batch start from the same step.
        std::shared_ptr<const checkpoint::Position> start;

        // For the caller
        std::size_t slot = 0;
        std::vector<builder::SavedArray> saved;
    };

    /// Takes the contents of the plan's arenas. The plans of one batch have the same `batch_digest`.
    Run& add(plan::Plan&& own, std::uint64_t steps);

    std::shared_ptr<const plan::Plan> plan;       // any run's, without the contents of its arenas
    std::shared_ptr<const plan::Constants> pool;  // if the runs were planned with one
    std::vector<Run> runs;

    const plan::WeightBuffers& fixed_weights() const { return pool ? pool->weights : plan->fixed_weights; }
};

/// Equal for plans whose runs can be in one batch.
Digest batch_digest(const plan::Plan& plan);

}  // namespace nefsim::run
