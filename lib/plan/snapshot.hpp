// What a run carries from one step to the next, in the terms of its graph: the same for every device and layout.
#pragma once
#include <cstring>
#include <map>

#include "plan/plan.hpp"

namespace nefsim::plan {

/// A real of the run's precision.
inline double read_real(const std::byte* place, std::size_t real_bytes) {
    const auto read = [&](auto value) {
        std::memcpy(&value, place, sizeof value);
        return static_cast<double>(value);
    };
    return real_bytes == sizeof(float) ? read(0.0F) : read(0.0);
}

struct Snapshot {
    std::uint64_t step = 0;  // the last that was simulated

    /// A learned matrix as it is. Otherwise a column for each element, and as rows: the states of all stages of
    /// neurons; a filter's x, or its inputs with the newest first; a reduction's total and what rounding took from it.
    std::map<ir::OperatorId, Array> operators;

    /// Those that are read with a delay. A signal is the sum of its rows: a device that adds it up from parts needs the
    /// parts to go on with the same bits.
    std::map<ir::SignalId, Array> signals;
};

/// A copy of those stretches of a plan's buffers that hold the state after one step.
class StateImage {
public:
    struct Stretch {
        Argument buffer = Argument::state;  // or the signals
        std::uint64_t offset = 0;           // in bytes
        std::vector<std::byte> bytes;
    };

    /// `graph` is what `plan` was made from. The caller fills the stretches from the device.
    StateImage(const Plan& plan, const ir::Graph& graph, std::uint64_t step);

    std::span<Stretch> stretches() { return stretches_; }

    Snapshot read();
    /// Leaves padding as it is. Throws an `Error` if the snapshot is of another graph.
    void write(const Snapshot& snapshot);

private:
    /// The parts of a delayed signal, `stride` apart from the real at `first` on.
    struct Parts {
        ir::SignalId signal = 0;
        std::size_t stretch = 0;
        std::uint64_t first = 0;
        std::uint32_t size = 0, count = 1, stride = 0;
    };

    void find_signals(const ir::Graph& graph);
    std::map<ir::OperatorId, Shape> operator_shapes() const;
    /// Calls `visit` with each value of the snapshot and the bytes that hold it.
    template <class Values, class Visit>
    void for_each_value(Values& operators, Values& signals, Visit visit);

    const Plan& plan_;
    std::uint64_t step_;
    std::vector<Stretch> stretches_;
    std::vector<Parts> signals_;
};

}  // namespace nefsim::plan
