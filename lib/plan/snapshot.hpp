// What a run carries from one step to the next, in the terms of its graph: the same for every device and layout.
// Learned weights are not part of it, but of `Plan::present_graph`.
#pragma once
#include <map>

#include "plan/plan.hpp"

namespace nefsim::plan {

struct Snapshot {
    std::uint64_t step = 0;  // the last that was simulated

    /// A column for each element, and as rows: the states of all stages of neurons; a filter's x, or its inputs with
    /// the newest first; a reduction's total and what rounding took from it; a parameter's values; spikes in flight.
    std::map<ir::OperatorId, Array> operators;

    /// Those that are read with a delay. A signal is the sum of its rows: a device that adds it up from parts needs the
    /// parts to go on with the same bits.
    std::map<ir::SignalId, Array> signals;
};

/// Throws an `Error` unless a snapshot fits its graph.
void require_fit(bool fits);

/// A copy of those stretches of a plan's buffers that hold the state after one step.
class StateImage {
public:
    struct Stretch {
        Argument buffer = Argument::state;  // or the signals
        std::uint64_t offset = 0;           // in bytes
        std::vector<std::byte> bytes;
    };

    /// The caller fills the stretches from the device.
    StateImage(const Plan& plan, std::uint64_t step);

    std::span<Stretch> stretches() { return stretches_; }

    Snapshot read();
    /// Leaves padding as it is. Throws an `Error` if the snapshot is of another graph.
    void write(const Snapshot& snapshot);

private:
    /// Calls `visit` with each value of the snapshot and its stretch and place there.
    template <class Values, class Visit>
    void for_each_value(Values& operators, Values& signals, Visit visit);

    const Details& details_;
    std::uint64_t step_;
    std::vector<Stretch> stretches_;
};

}  // namespace nefsim::plan
