#pragma once
#include <span>
#include <vector>

#include "device/context.hpp"
#include "run/block_outcome.hpp"

namespace nefsim::run {

struct ByteRange {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
};

/// Where the kernels leave one block's status words and samples, and the host's view of it. A CPU's buffer is read in
/// place; any other is copied to pinned memory, on a queue of its own so that the next block can run meanwhile.
class BlockBuffer {
public:
    BlockBuffer(const device::Context& context, device::Queue& queue);

    /// For the blocks of a batch. Memory is kept from batch to batch. With `is_served`, the host knows when a block is
    /// done and shares the device's memory, so nothing is queued for the buffer.
    void lay_out(const plan::Plan& plan, std::size_t runs, bool is_served);
    const device::Buffer& on_device() const { return buffer_; }

    /// Queue these before and after a block's launches.
    void open();
    void close(std::uint32_t steps);
    /// Ends the host's view.
    void release();

    /// Waits for the block, of which each run took `steps`, and makes the event counts visible.
    std::vector<BlockStatus> await(std::span<const std::uint32_t> steps);
    /// Whether `await` has made the samples visible too, as it does for more than one run or a short block.
    bool shows_all() const { return in_place_ || runs_ > 1 || is_fetched_; }
    /// Otherwise this makes more of them visible.
    void fetch(std::vector<ByteRange> ranges);

    std::span<const std::byte> bytes_of(std::size_t run) const { return view_.subspan(run * stride_, stride_); }

private:
    device::Context context_;
    device::Queue& queue_;
    device::Queue transfers_;
    bool in_place_;
    device::Buffer buffer_;
    device::PinnedMemory copy_;
    std::span<const std::byte> view_;
    std::byte* served_ = nullptr;  // the same, where it is served
    device::Event closed_;

    std::size_t runs_ = 0;
    std::uint64_t stride_ = 0;
    std::uint64_t status_bytes_ = 0;  // from the first run's first word to the last run's last
    bool status_is_clean_ = false;
    std::vector<ByteRange> event_counts_;  // of the first run
    std::vector<ByteRange> short_block_;   // all that it can fill, if that is little
    bool is_fetched_ = false;              // by `close`
    std::vector<std::byte> zeros_;         // a word for each run
};

}  // namespace nefsim::run
