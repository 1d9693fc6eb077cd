#pragma once
#include "plan/plan.hpp"
#include "plan/work.hpp"

namespace nefsim::plan {

/// Where signals lie. A frame holds one step's values. Signals that stay within a loop, and constants, are in two local
/// frames that alternate; the others are in a ring of frames that is longer than a block.
class SignalLayout {
public:
    /// The outputs of a group's operators lie side by side in their frame.
    SignalLayout(const Work& work, const std::vector<Group>& groups);

    /// A ref of kernels/common/rows.cl.
    std::uint32_t ref(ir::SignalId signal, std::uint32_t index = 0, bool delayed = false) const;
    /// A ref whose value is always 0.
    static std::uint32_t zero_ref();

    std::uint32_t local_frame() const { return static_cast<std::uint32_t>(local_frame_); }
    std::uint32_t ring_frame() const { return static_cast<std::uint32_t>(ring_frame_); }
    /// Everything before this offset changes in place, and is lost to a block that is undone.
    std::uint64_t ring_start() const;

    /// The buffer before the first step.
    Arena image(const Work& work, std::uint32_t ring_frames) const;

private:
    std::vector<std::uint32_t> offsets_;  // within the frame
    std::vector<bool> is_local_;
    std::uint64_t local_frame_;
    std::uint64_t ring_frame_ = 0;
};

}  // namespace nefsim::plan
