#include "run/block_buffer.hpp"

#include <algorithm>

namespace nefsim::run {
namespace {

constexpr std::uint64_t word_bytes = sizeof(std::uint32_t);

/// A CPU that plays a GPU also copies as one, which tests that path. Oclgrind cannot copy on a second thread.
bool reads_in_place(const device::Device& device) {
    return device.is_cpu() && (device.limits.is_cpu || device.driver == device::Driver::oclgrind);
}

/// Joins ranges whose gap takes less time to copy than another transfer takes to start.
std::vector<ByteRange> joined(std::vector<ByteRange> ranges) {
    constexpr std::uint64_t cheap_gap = 128 << 10;
    std::erase_if(ranges, [](ByteRange range) { return range.size == 0; });
    std::ranges::sort(ranges, {}, &ByteRange::offset);
    std::vector<ByteRange> fewer;
    for (const ByteRange range : ranges) {
        if (fewer.empty() || range.offset > fewer.back().offset + fewer.back().size + cheap_gap) fewer.push_back(range);
        fewer.back().size = std::max(fewer.back().size, range.offset + range.size - fewer.back().offset);
    }
    return fewer;
}

}  // namespace

BlockBuffer::BlockBuffer(const device::Context& context, device::Queue& queue, const plan::Plan& plan)
    : buffer_(context, plan.probe_bytes),
      in_place_(reads_in_place(context.device())),
      copy_(context, in_place_ ? 0 : buffer_.size()),
      transfers_(context),
      view_(copy_.bytes()),
      status_bytes_(plan.block_steps * word_bytes) {
    for (const plan::ProbeBuffer& probe : plan.probes) {
        if (probe.probe.event_height > 0) event_counts_.push_back({probe.offset, word_bytes});
    }
    // Drivers allocate at first use, which must not be in the middle of the run.
    queue.fill(buffer_, 0, buffer_.size(), 0);
}

void BlockBuffer::release(device::Queue& queue) {
    if (!in_place_ || view_.empty()) return;
    queue.unmap(buffer_, view_);
    view_ = {};
}

void BlockBuffer::open(device::Queue& queue) {
    static_assert(plan::all_well == 0xFFFFFFFF);
    release(queue);
    if (!status_is_clean_) queue.fill(buffer_, 0, status_bytes_, 0xFF);
    status_is_clean_ = false;
    for (const ByteRange count : event_counts_) queue.fill(buffer_, count.offset, count.size, 0);
}

void BlockBuffer::close(device::Queue& queue) {
    if (in_place_) {
        view_ = queue.map(buffer_, closed_);
    } else {
        closed_ = queue.mark();
    }
    queue.flush();
}

BlockStatus BlockBuffer::await(std::uint32_t steps) {
    closed_.wait();
    std::vector<ByteRange> needed = event_counts_;
    needed.push_back({0, steps * word_bytes});
    fetch(std::move(needed));
    const BlockStatus status = block_status(view_, steps);
    status_is_clean_ = status.word == plan::all_well;
    return status;
}

void BlockBuffer::fetch(std::vector<ByteRange> ranges) {
    if (in_place_) return;
    for (const ByteRange range : joined(std::move(ranges))) {
        transfers_.read(buffer_, range.offset, copy_.bytes().subspan(range.offset, range.size));
    }
    transfers_.finish();
}

}  // namespace nefsim::run
