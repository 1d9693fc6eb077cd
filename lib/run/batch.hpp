// Runs of equal structure, which share one program and each launch.
#pragma once
#include "builder/build.hpp"
#include "run/planned_model.hpp"
#include "support/hash.hpp"

namespace nefsim::run {

struct Batch {
    /// What sets one run apart.
    struct Run {
        std::size_t slot = 0;  // the caller's number for it
        std::uint64_t steps = 0;
        std::vector<std::byte> tables, state, signals;  // as in `plan::Arena::head`
        std::vector<builder::SavedArray> saved;
    };

    PlannedModel model;                                       // any run's, without the contents of its arenas
    std::shared_ptr<const std::vector<std::byte>> constants;  // the pool that all were planned with
    std::vector<Run> runs;
};

/// Equal for plans whose runs can be in one batch.
Digest batch_digest(const plan::Plan& plan);

}  // namespace nefsim::run
