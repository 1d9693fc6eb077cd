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
    BlockBuffer(const device::Context& context, device::Queue& queue, const plan::Plan& plan);
    const device::Buffer& on_device() const { return buffer_; }

    /// Queue these before and after a block's launches.
    void open(device::Queue& queue);
    void close(device::Queue& queue);
    /// Ends the host's view.
    void release(device::Queue& queue);

    /// Waits for the block, and makes the event counts visible.
    BlockStatus await(std::uint32_t steps);
    /// Makes more of the buffer visible.
    void fetch(std::vector<ByteRange> ranges);

    std::span<const std::byte> bytes() const { return view_; }

private:
    device::Buffer buffer_;
    bool in_place_;
    device::PinnedMemory copy_;
    device::Queue transfers_;
    std::span<const std::byte> view_;
    device::Event closed_;
    std::uint64_t status_bytes_;
    bool status_is_clean_ = false;
    std::vector<ByteRange> event_counts_;
};

}  // namespace nefsim::run
