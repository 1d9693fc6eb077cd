#pragma once
#include <functional>
#include <memory>
#include <optional>

#include "checkpoint/checkpoint.hpp"
#include "device/context.hpp"
#include "run/host_calls.hpp"
#include "run/planned_model.hpp"
#include "run/profile.hpp"
#include "run/sample_sink.hpp"

namespace nefsim {
class Cache;
}

namespace nefsim::run {

/// A model on a device. It runs blocks of steps, and a thread of its own hands over the samples of one block while
/// the next runs. Memory does not grow with the number of steps, and the size of blocks never changes a result.
class Simulator {
public:
    struct Options {
        const Cache* cache = nullptr;  // for the compiled program
        bool profiling = false;
        std::vector<HostFunction> host_functions;  // by `ir::HostCall::function`
    };

    /// Compiles, uploads and warms up, and adds the time of each to `phases`.
    Simulator(const device::Context& context, PlannedModel model, const Options& options, Phases& phases);
    ~Simulator();
    Simulator(const Simulator&) = delete;
    Simulator& operator=(const Simulator&) = delete;

    /// Simulates `steps` more steps, or fewer if the model stops, if it fails, or if `keep_going`, which is asked
    /// before each block, says no. When it returns, `sink` has all that is final. After a throw, do not call it again,
    /// unless a host function threw: that only ends the call, after the steps before its own.
    void advance(std::uint64_t steps, SampleSink& sink, const std::function<bool()>& keep_going = {});

    /// Ends the run: gives `sink` the reductions over parts that are not complete.
    void finish(SampleSink& sink);

    /// The steps that have been simulated without a fault. Any thread may ask.
    std::uint64_t step() const;
    /// Whether the model's `stop` has ended the run.
    bool stopped() const;
    /// What ended the run in the step after `step()`, if anything did.
    const std::optional<Error>& failure() const;

    /// As they are after `step()`. Not after a failure.
    std::vector<plan::Plan::Learned> learned();

    /// All that has changed since the first step. Not after a failure or `finish`, and the model must have its graph.
    checkpoint::Position position();
    /// Goes on from a position of the same graph, whatever device and plan it came from. Call it before `advance`.
    void move_to(const checkpoint::Position& position);

    /// Without the first contents of its buffers.
    const PlannedModel& model() const;
    bool program_was_cached() const;
    /// Times need `Options::profiling`.
    std::vector<KernelProfile> kernel_profile() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace nefsim::run
