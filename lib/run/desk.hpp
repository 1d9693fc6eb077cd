#pragma once
#include <functional>
#include <span>

#include "device/context.hpp"

namespace nefsim::run {

/// The host's side of kernels/drivers/meetings.cl. During a visit, the host takes a meeting's inputs and gives its
/// outputs. A kernel that they do not reach in time leaves before that meeting's region, which ends the visit.
class Desk {
public:
    Desk(const device::Context& context, device::Queue& queue);
    const device::Buffer& on_device() const { return buffer_; }

    /// Asked before each step outside a visit. Calls `launch`, unless recent visits were too short to be worth it.
    void invite(const std::function<void()>& launch);
    bool is_visited() const { return meeting_ > 0; }

    /// The next inputs of the present meeting, and its next outputs.
    void take(std::span<std::byte> inputs);
    void give(std::span<const std::byte> outputs);
    /// Returns whether the kernel has gone on. The visit lasts, unless it has not or `is_last`.
    bool end_meeting(bool is_last);
    /// Waits until the kernel has left, without the outputs.
    void dismiss();

private:
    bool await_meeting();

    device::Queue& queue_;
    device::Buffer buffer_;
    std::uint64_t* words_;
    std::uint32_t meeting_ = 0;               // from 1 in each visit
    std::size_t taken_ = 0, given_ = 0;       // its words so far
    std::uint32_t pause_ = 0, to_pause_ = 0;  // in steps: after the last short visit, and what is left of that
};

}  // namespace nefsim::run
