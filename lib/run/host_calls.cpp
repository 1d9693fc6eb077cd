#include "run/host_calls.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

namespace nefsim::run {
namespace {

constexpr std::uint64_t output_rows = 32;
constexpr std::uint32_t fewest_meetings = 2;   // that are worth a visit
constexpr std::uint64_t cheap_gap = 16 << 10;  // takes less time to copy than another transfer takes to start

/// Equal for inputs that keep their distance from step to step.
auto input_motion(const plan::HostCall& call) {
    return std::tuple(call.input_stride, call.input_frames, call.input_delay);
}

}  // namespace

HostCalls::HostCalls(const device::Context& context, device::Queue& queue, DeviceMemory& memory, const Batch& batch,
                     Mailbox* mailbox, Desk* desk)
    : queue_(queue),
      memory_(memory),
      runs_(batch.runs),
      precision_(batch.plan->options.precision),
      mailbox_(mailbox),
      desk_(desk) {
    const plan::Plan& plan = *batch.plan;
    for (const plan::HostCall& planned : plan.host_calls) {
        for (const Batch::Run& run : runs_) {
            if (planned.function >= run.host_functions.size()) throw std::logic_error("a host function is missing");
        }
        if (planned.ahead) {
            ahead_.push_back(planned);
        } else {
            turns_.resize(plan.regions.size());
            turns_[planned.region].calls.push_back({planned});
        }
    }
    for (Turn& turn : turns_) lay_out(context, turn);
}

void HostCalls::lay_out(const device::Context& context, Turn& turn) const {
    const auto end_of = [](const std::vector<Transfer>& all) {
        return all.empty() ? 0 : all.back().place + all.back().bytes;
    };
    // Returns the place of the values that lie `distance` after the start of the last transfer.
    const auto extend = [this](Transfer& last, std::uint64_t distance, std::uint32_t size) {
        last.bytes = distance + size * real_bytes(precision_);
        return last.place + distance;
    };
    std::vector<Call*> sorted;
    sorted.reserve(turn.calls.size());
    for (Call& call : turn.calls) sorted.push_back(&call);

    std::vector<Transfer>& reads = turn.reads;
    std::ranges::sort(sorted, {}, [](const Call* call) {
        return std::pair(input_motion(call->planned), call->planned.input_offset);
    });
    for (Call* call : sorted) {
        const plan::HostCall& planned = call->planned;
        if (planned.size_in == 0) continue;
        const bool joins = !reads.empty() && input_motion(reads.back().first) == input_motion(planned) &&
                           planned.input_offset <= reads.back().first.input_offset + reads.back().bytes + cheap_gap;
        if (!joins) reads.push_back({planned, end_of(reads)});
        call->input_place =
            extend(reads.back(), planned.input_offset - reads.back().first.input_offset, planned.size_in);
    }

    std::vector<Transfer>& writes = turn.writes;
    std::ranges::sort(sorted, {}, [](const Call* call) { return call->planned.feed_offset; });
    for (Call* call : sorted) {
        const plan::HostCall& planned = call->planned;
        const bool joins =
            !writes.empty() && planned.feed_offset == writes.back().first.feed_offset + writes.back().bytes;
        if (!joins) writes.push_back({planned, end_of(writes)});
        call->output_place =
            extend(writes.back(), planned.feed_offset - writes.back().first.feed_offset, planned.size_out);
    }
    turn.input_bytes = end_of(reads);
    turn.output_bytes = end_of(writes);
    turn.inputs = device::PinnedMemory(context, runs_.size() * turn.input_bytes);
    turn.outputs = device::PinnedMemory(context, output_rows * runs_.size() * turn.output_bytes);
}

bool HostCalls::call(std::size_t run, const plan::HostCall& planned, std::uint64_t step, const std::byte* input,
                     std::byte* output) {
    input_.resize(planned.size_in);
    output_.assign(planned.size_out, 0);
    for (std::size_t i = 0; i < input_.size(); ++i) input_[i] = read_real(input, i, precision_);
    try {
        runs_[run].host_functions[planned.function](step, input_, output_);
    } catch (...) {
        thrown_ = std::current_exception();
        return false;
    }
    for (std::size_t i = 0; i < output_.size(); ++i) write_real(output, i, precision_, output_[i]);
    return true;
}

std::uint32_t HostCalls::call_ahead(Block block, std::span<const std::uint32_t> taken,
                                    const DeviceMemory::BlockInput& input) {
    if (ahead_.empty()) return block.count;
    for (std::uint32_t offset = 0; offset < block.count; ++offset) {
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            if (offset >= taken[run]) continue;
            const std::span<std::byte> feed = memory_.feed_of(input, run);
            for (const plan::HostCall& planned : ahead_) {
                std::byte* row =
                    feed.data() + planned.feed_offset + offset * (planned.size_out * real_bytes(precision_));
                if (!call(run, planned, block.first + offset, nullptr, row)) return offset;
            }
        }
    }
    return block.count;
}

void HostCalls::queue_reads(const Turn& turn, std::uint64_t step) {
    for (const auto& [first, place, bytes] : turn.reads) {
        const std::uint64_t frame = (step - first.input_delay) % first.input_frames;
        const std::uint64_t offset = first.input_offset + frame * first.input_stride;
        for (const std::size_t run : active_) {
            const std::span<std::byte> to = inputs(turn, run).subspan(place, bytes);
            if (mailbox_ != nullptr) std::memcpy(to.data(), memory_.shared().signals + offset, bytes);
            if (mailbox_ == nullptr) memory_.read_signals(run, offset, to);
        }
    }
}

/// Before the first region, if the turn after it needs only the step before. Its calls then overlap that region.
void HostCalls::read_early(std::uint64_t step) {
    const auto is_delayed = [](const Transfer& read) { return read.first.input_delay > 0; };
    if (mailbox_ != nullptr || turns_.size() < 2 || !turns_[0].calls.empty() ||
        !std::ranges::all_of(turns_[1].reads, is_delayed))
        return;
    queue_reads(turns_[1], step);
    early_reads_ = queue_.mark();
}

std::span<std::byte> HostCalls::inputs(const Turn& turn, std::size_t run) const {
    return turn.inputs.bytes().subspan(run * turn.input_bytes);
}

std::span<std::byte> HostCalls::outputs(const Turn& turn, std::size_t run, std::uint64_t step) const {
    return turn.outputs.bytes().subspan((step % output_rows * runs_.size() + run) * turn.output_bytes);
}

void HostCalls::fetch_inputs(const Turn& turn, std::uint64_t step) {
    if (desk_ != nullptr && desk_->is_visited()) {
        for (const Call& call : turn.calls)
            desk_->take(inputs(turn, 0).subspan(call.input_place, call.planned.size_in * real_bytes(precision_)));
    } else if (const std::optional<device::Event> queued = std::exchange(early_reads_, {})) {
        queue_.flush();
        queued->wait();
    } else {
        if (mailbox_ != nullptr && !turn.reads.empty()) mailbox_->await();
        queue_reads(turn, step);
        if (mailbox_ == nullptr && (!turn.reads.empty() || (step % output_rows == 0 && !turn.calls.empty())))
            queue_.finish();
    }
}

bool HostCalls::make_calls(const Turn& turn, std::uint64_t step) {
    for (const std::size_t run : active_) {
        if (run < next_run_) continue;
        if (std::exchange(next_run_, run) != run) next_call_ = 0;
        for (; next_call_ < turn.calls.size(); ++next_call_) {
            const auto& [planned, input_place, output_place] = turn.calls[next_call_];
            if (!call(run, planned, step, inputs(turn, run).data() + input_place,
                      outputs(turn, run, step).data() + output_place))
                return false;
        }
    }
    next_run_ = next_call_ = 0;
    return true;
}

/// Returns whether a visiting kernel has taken the outputs, and so runs the region.
bool HostCalls::leave_at_desk(const Turn& turn, std::uint64_t step, bool is_last) {
    if (desk_ == nullptr || !desk_->is_visited()) return false;
    for (const Call& call : turn.calls)
        desk_->give(outputs(turn, 0, step).subspan(call.output_place, call.planned.size_out * real_bytes(precision_)));
    return desk_->end_meeting(is_last);
}

void HostCalls::send_outputs(const Turn& turn, std::uint64_t step) {
    for (const auto& [first, place, bytes] : turn.writes) {
        if (mailbox_ != nullptr) {
            mailbox_->await();
            std::memcpy(memory_.shared().feed + first.feed_offset, &outputs(turn, 0, step)[place], bytes);
            continue;
        }
        for (const std::size_t run : active_)
            memory_.write_feed(run, first.feed_offset, outputs(turn, run, step).subspan(place, bytes));
    }
}

std::uint32_t HostCalls::take_turns(Block block, std::span<const std::uint32_t> taken, const Start& start,
                                    const Visit& visit) {
    const auto done = [&](std::uint32_t steps) {
        if (mailbox_ != nullptr) mailbox_->await();
        if (visit && desk_->is_visited()) desk_->dismiss();
        return steps;
    };
    active_.resize(runs_.size());
    std::iota(active_.begin(), active_.end(), 0);
    for (std::uint32_t offset = 0; offset < block.count; ++offset) {
        const std::uint64_t step = block.first + offset;
        std::erase_if(active_, [&](std::size_t run) { return offset >= taken[run]; });
        if (visit && !desk_->is_visited() && next_region_ == 0 &&
            (block.count - offset) * turns_.size() >= fewest_meetings)
            desk_->invite([&] { visit(offset); });
        for (; next_region_ < turns_.size(); ++next_region_) {
            const Turn& turn = turns_[next_region_];
            fetch_inputs(turn, step);
            if (!make_calls(turn, step)) return done(offset);
            if (leave_at_desk(turn, step, offset + 1 == block.count && &turn == &turns_.back())) continue;
            send_outputs(turn, step);
            if (next_region_ == 0) read_early(step);
            start(next_region_, offset);
        }
        next_region_ = 0;
    }
    return done(block.count);
}

void HostCalls::rethrow() {
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

}  // namespace nefsim::run
