#include "run/block_buffer.hpp"

#include <algorithm>
#include <utility>

#include "run/device_memory.hpp"

namespace nefsim::run {
namespace {

constexpr std::uint32_t short_block_steps = 4;

/// A CPU that plays a GPU also copies as one, which tests that path. Oclgrind cannot copy on a second thread.
bool reads_in_place(const device::Device& device) {
    return device.is_cpu() && (device.target.kind == "cpu" || device.driver == device::Driver::oclgrind);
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

/// Waiting for a short block and then twice for its bytes takes longer than copying all that it may have filled.
std::vector<ByteRange> short_block_ranges(const plan::Plan& plan) {
    constexpr std::uint64_t most_bytes = 512 << 10;
    std::vector<ByteRange> ranges{{0, std::min(short_block_steps, plan.block_steps) * word_bytes}};
    for (const plan::ProbeBuffer& buffer : plan.probes) {
        if (buffer.probe.event_height > 0) return {};
        const std::uint64_t rows = std::min<std::uint64_t>(short_block_steps, buffer.capacity);
        ranges.push_back({buffer.offset, rows * element_count(buffer.probe.shape) * plan.real_bytes()});
    }
    ranges = joined(std::move(ranges));
    std::uint64_t bytes = 0;
    for (const ByteRange range : ranges) bytes += range.size;
    return bytes <= most_bytes ? ranges : std::vector<ByteRange>();
}

}  // namespace

BlockBuffer::BlockBuffer(const device::Context& context, device::Queue& queue)
    : context_(context), queue_(queue), transfers_(context), in_place_(reads_in_place(context.device())) {}

void BlockBuffer::lay_out(const plan::Plan& plan, std::size_t runs, bool is_served) {
    release();
    if (std::exchange(served_, nullptr) != nullptr) view_ = {};
    runs_ = runs;
    stride_ = stride_for(plan.probe_bytes);
    status_bytes_ = (runs - 1) * stride_ + plan.block_steps * word_bytes;
    status_is_clean_ = false;
    zeros_.resize(runs * word_bytes);
    event_counts_.clear();
    for (const plan::ProbeBuffer& probe : plan.probes) {
        if (probe.probe.event_height > 0) event_counts_.push_back({probe.offset, word_bytes});
    }
    short_block_ = runs == 1 && !in_place_ ? short_block_ranges(plan) : std::vector<ByteRange>();
    if (buffer_.size() < runs * stride_) {
        buffer_ = {};
        copy_ = {};
        buffer_ = device::Buffer(context_, runs * stride_);
        copy_ = device::PinnedMemory(context_, in_place_ ? 0 : buffer_.size());
        view_ = copy_.bytes();
        // Drivers allocate at first use, which must not be in the middle of the run.
        queue_.fill(buffer_, 0, buffer_.size(), 0);
    }
    if (!is_served) return;
    served_ = address_of(queue_, buffer_);
    view_ = {served_, buffer_.size()};
}

void BlockBuffer::release() {
    if (!in_place_ || served_ != nullptr || view_.empty()) return;
    queue_.unmap(buffer_, view_);
    view_ = {};
}

void BlockBuffer::open() {
    static_assert(plan::all_well == 0xFFFFFFFF);
    release();
    if (!status_is_clean_ && served_ != nullptr) std::fill_n(served_, status_bytes_, std::byte{0xFF});
    if (!status_is_clean_ && served_ == nullptr) queue_.fill(buffer_, 0, status_bytes_, 0xFF);
    status_is_clean_ = false;
    for (const ByteRange count : event_counts_) queue_.write_rows(buffer_, count.offset, stride_, zeros_, count.size);
}

void BlockBuffer::close(std::uint32_t steps) {
    if (served_ != nullptr) return;
    is_fetched_ = steps <= short_block_steps && !short_block_.empty();
    for (const ByteRange range : is_fetched_ ? std::span(short_block_) : std::span<ByteRange>())
        queue_.read(buffer_, range.offset, copy_.bytes().subspan(range.offset, range.size));
    if (in_place_) {
        view_ = queue_.map(buffer_, closed_);
    } else {
        closed_ = queue_.mark();
    }
    queue_.flush();
}

std::vector<BlockStatus> BlockBuffer::await(std::span<const std::uint32_t> steps) {
    if (served_ == nullptr) closed_.wait();
    std::vector<ByteRange> needed = event_counts_;
    needed.push_back({0, shows_all() ? runs_ * stride_ : steps[0] * word_bytes});
    fetch(std::move(needed));
    std::vector<BlockStatus> statuses(runs_);
    for (std::size_t run = 0; run < runs_; ++run) statuses[run] = block_status(bytes_of(run), steps[run]);
    status_is_clean_ = std::ranges::all_of(statuses, [](BlockStatus status) { return status.word == plan::all_well; });
    return statuses;
}

void BlockBuffer::fetch(std::vector<ByteRange> ranges) {
    if (in_place_ || is_fetched_) return;
    for (const ByteRange range : joined(std::move(ranges))) {
        transfers_.read(buffer_, range.offset, copy_.bytes().subspan(range.offset, range.size));
    }
    transfers_.finish();
}

}  // namespace nefsim::run
