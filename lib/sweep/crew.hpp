// The devices of a sweep or a fit, which take batches as they become free.
#pragma once
#include "run/device_solver.hpp"
#include "run/engine.hpp"
#include "sweep/batcher.hpp"
#include "sweep/sweep.hpp"

namespace nefsim::sweep {

/// Takes what the runs give. Several threads use it at once.
class Recorder {
public:
    virtual ~Recorder() = default;

    /// Of a run that could not be built.
    virtual void add_failure(std::size_t slot) = 0;
    /// As `run::Checkpointer::simulate`.
    virtual void simulate(run::Engine& engine, const std::function<bool()>& keep_going,
                          const run::Engine::Deliver& on_block) = 0;
};

/// Keeps its contexts, compiled programs and buffers from one set of runs to the next.
class Crew {
public:
    /// Starts to open the devices, and lets the builds of `job` solve on the first.
    Crew(run::Job& job, const Cache& cache);
    ~Crew();

    std::string device_names() const;

    /// Simulates the runs of `backlog`, until they are done or a signal comes. Adds to what `report` says of them.
    void simulate(const Models& models, Backlog backlog, Recorder& recorder, Report& report);

private:
    struct Station;
    struct Lane;
    struct Shift;

    void add_lanes();

    const run::Job& job_;
    const Cache& cache_;
    run::DeviceOpener opener_;
    run::DeviceSolver solver_{opener_, cache_};
    std::vector<std::unique_ptr<Lane>> lanes_;
};

}  // namespace nefsim::sweep
