#pragma once
#include "results/writer.hpp"
#include "run/engine.hpp"

namespace nefsim::run {

/// Puts what an engine makes of its present batch into a result. Runs go by their places in the batch.
class Delivery {
public:
    Delivery(Engine& engine, results::Writer& writer);

    /// Within `Engine::Deliver`: stores the latest block, and with `closes` also closes the runs that ended in it.
    void store(std::span<const std::size_t> active, bool closes);
    /// Stores the last samples, the learned matrices and the status of a run that has ended.
    void close(std::size_t index);

private:
    class Sink;

    Engine& engine_;
    results::Writer& writer_;
    std::vector<std::size_t> places_;  // in the result, of the plan's probes
};

}  // namespace nefsim::run
