#pragma once
#include <future>

#include "device/context.hpp"
#include "run/checkpointer.hpp"
#include "sweep/batcher.hpp"
#include "sweep/sweep.hpp"

namespace nefsim::sweep {

/// The devices of a sweep, which take batches as they become free.
class Crew {
public:
    /// Opens the devices on other threads. A failure is thrown only by the calls below, so that a bad model is reported
    /// first.
    Crew(std::vector<std::string> wishes, Models::Warn warn);

    const std::vector<device::Device>& devices() const { return devices_.get(); }

    /// Simulates the runs of `backlog`, until they are done or a signal comes. Fills in what `report` says of them.
    void work(const Job& job, const Models& models, const Cache& cache, Backlog backlog, results::Writer& writer,
              run::Checkpointer& checkpointer, Report& report) const;

private:
    using Contexts = std::vector<std::shared_future<device::Context>>;

    std::shared_future<std::vector<device::Device>> devices_;
    std::shared_future<Contexts> contexts_;
};

}  // namespace nefsim::sweep
