#pragma once
#include <exception>
#include <functional>
#include <optional>
#include <span>

#include "run/desk.hpp"
#include "run/device_memory.hpp"
#include "run/mailbox.hpp"

namespace nefsim::run {

/// Calls the host functions of a batch's runs, and carries their values from and to the device. `taken` is how many of
/// a block's steps each run takes. A function that throws ends the block before its step, for all runs. The next block
/// takes that step up where it was left.
class HostCalls {
public:
    /// Starts a region's part of one step of the block: through the mailbox if there is one, and else by the queue.
    using Start = std::function<void(std::size_t region, std::uint32_t block_offset)>;
    /// Launches a kernel that takes the rest of the block, and comes to the desk before each region.
    using Visit = std::function<void(std::uint32_t block_offset)>;

    /// `mailbox` and `desk` may be null.
    HostCalls(const device::Context& context, device::Queue& queue, DeviceMemory& memory, const Batch& batch,
              Mailbox* mailbox, Desk* desk);

    /// Whether blocks must be run by `take_turns`.
    bool takes_turns() const { return !turns_.empty(); }

    /// Puts the outputs of the pure functions into the feed. Returns the steps of the block that have them.
    std::uint32_t call_ahead(Block block, std::span<const std::uint32_t> taken, const DeviceMemory::BlockInput& input);

    /// Queues the block step by step, with the calls in between. Returns the steps that are whole.
    /// `visit` may be empty.
    std::uint32_t take_turns(Block block, std::span<const std::uint32_t> taken, const Start& start, const Visit& visit);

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
        std::uint64_t input_bytes = 0, output_bytes = 0;  // of one run
        device::PinnedMemory inputs;
        device::PinnedMemory outputs;  // rows for several steps, since the device may be that far behind
    };

    void lay_out(const device::Context& context, Turn& turn) const;
    void queue_reads(const Turn& turn, std::uint64_t step);
    void read_early(std::uint64_t step);
    std::span<std::byte> inputs(const Turn& turn, std::size_t run) const;
    std::span<std::byte> outputs(const Turn& turn, std::size_t run, std::uint64_t step) const;
    void fetch_inputs(const Turn& turn, std::uint64_t step);
    bool make_calls(const Turn& turn, std::uint64_t step);
    bool leave_at_desk(const Turn& turn, std::uint64_t step, bool is_last);
    void send_outputs(const Turn& turn, std::uint64_t step);
    bool call(std::size_t run, const plan::HostCall& planned, std::uint64_t step, const std::byte* input,
              std::byte* output);

    device::Queue& queue_;
    DeviceMemory& memory_;
    std::span<const Batch::Run> runs_;
    Precision precision_;
    std::vector<plan::HostCall> ahead_;
    std::vector<Turn> turns_;  // by region
    Mailbox* mailbox_;
    Desk* desk_;

    // Within the present step
    std::vector<std::size_t> active_;
    std::size_t next_region_ = 0, next_run_ = 0, next_call_ = 0;
    std::optional<device::Event> early_reads_;  // of the next turn
    std::vector<double> input_, output_;
    std::exception_ptr thrown_;
};

}  // namespace nefsim::run
