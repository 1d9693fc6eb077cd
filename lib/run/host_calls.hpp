#pragma once
#include <exception>
#include <functional>
#include <span>

#include "run/launcher.hpp"

namespace nefsim::run {

/// Computes the output of an `ir::HostCall` in one step. It is called on the thread that advances the simulator.
using HostFunction = std::function<void(std::uint64_t step, std::span<const double> input, std::span<double> output)>;

/// Calls a plan's host functions, and carries their values from and to the device.
/// A function that throws ends the block before its step. The next block takes that step up where it was left.
class HostCalls {
public:
    HostCalls(const device::Context& context, const plan::Plan& plan, std::vector<HostFunction> functions);

    /// Whether blocks must be run by `take_turns`.
    bool takes_turns() const { return takes_turns_; }

    /// Puts the outputs of the pure functions into `feed`. Returns the steps of the block that have them.
    std::uint32_t call_ahead(Block block, std::span<std::byte> feed);

    /// Queues the block step by step, with the calls in between. Returns the steps that are whole.
    std::uint32_t take_turns(device::Queue& queue, const Arenas& arenas, Block block,
                             const std::function<void(std::size_t region, std::uint32_t block_offset)>& launch);

    bool has_thrown() const { return static_cast<bool>(thrown_); }
    /// Throws what a function has thrown, once.
    void rethrow();

private:
    /// One copy between the device and the host's memory, which serves all calls whose values lie close together.
    struct Transfer {
        plan::HostCall first;
        std::uint64_t place = 0, bytes = 0;  // in the host's memory
    };
    struct Call {
        plan::HostCall planned;
        std::uint64_t input_place = 0, output_place = 0;
    };
    /// The calls before one region.
    struct Turn {
        std::vector<Call> calls;
        std::vector<Transfer> reads, writes;
        device::PinnedMemory inputs;
        device::PinnedMemory outputs;  // rows for several steps, since the device may be that far behind
        std::uint64_t output_bytes = 0;
    };

    void lay_out(const device::Context& context, Turn& turn) const;
    bool take_turn(device::Queue& queue, const Arenas& arenas, const Turn& turn, std::uint64_t step);
    bool call(const plan::HostCall& planned, std::uint64_t step, const std::byte* input, std::byte* output);

    std::vector<HostFunction> functions_;
    std::size_t real_bytes_;
    std::vector<plan::HostCall> ahead_;
    std::vector<Turn> turns_;  // by region
    bool takes_turns_ = false;

    std::size_t next_region_ = 0, next_call_ = 0;  // within the present step
    std::vector<double> input_, output_;
    std::exception_ptr thrown_;
};

}  // namespace nefsim::run
