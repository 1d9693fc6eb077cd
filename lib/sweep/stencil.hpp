// Makes the runs that differ from a planned one only in their noise, which is a hundred times faster than planning
// them.
#pragma once
#include "model/description.hpp"
#include "run/batch.hpp"

namespace nefsim::sweep {

class Stencil {
public:
    /// `run` has no graph for checkpoints, which would hold its seeds too. `batch` is its plan's `run::batch_digest`.
    Stencil(run::Batch::Run run, model::Seed noise_seed, const Digest& batch)
        : run_(std::move(run)), noise_seed_(noise_seed), batch_(batch) {}

    /// Finds the seeds in the tables, by comparing with the same run under another `noise_seed`. False if anything else
    /// differs, such as the samples of a WhiteSignal.
    bool find_seeds(const Stencil& other, const std::vector<ir::Member>& members);

    const Digest& batch() const { return batch_; }
    /// Once the seeds were found.
    run::Batch::Run stamp(model::Seed noise_seed) const;

private:
    /// A seed of a node or an ensemble, or else of one stage of an ensemble's neurons.
    struct Source {
        std::string member, stage;

        model::Seed seed(model::Seed noise_seed) const;
    };

    run::Batch::Run run_;
    model::Seed noise_seed_;
    Digest batch_;
    std::vector<std::pair<std::size_t, Source>> seeds_;  // with their offsets
};

}  // namespace nefsim::sweep
