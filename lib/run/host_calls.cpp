#include "run/host_calls.hpp"

#include <algorithm>
#include <utility>

namespace nefsim::run {
namespace {

constexpr std::uint64_t output_rows = 32;
constexpr std::uint64_t cheap_gap = 16 << 10;  // takes less time to copy than another transfer takes to start

template <class Real>
void load(const std::byte* from, std::vector<double>& values) {
    std::copy_n(reinterpret_cast<const Real*>(from), values.size(), values.begin());
}

template <class Real>
void store(const std::vector<double>& values, std::byte* to) {
    std::ranges::transform(values, reinterpret_cast<Real*>(to), [](double value) { return static_cast<Real>(value); });
}

/// Equal for inputs that keep their distance from step to step.
auto input_motion(const plan::HostCall& call) {
    return std::tuple(call.input_stride, call.input_frames, call.input_delay);
}

}  // namespace

HostCalls::HostCalls(const device::Context& context, const plan::Plan& plan, std::vector<HostFunction> functions)
    : functions_(std::move(functions)), real_bytes_(plan.real_bytes()) {
    for (const plan::HostCall& planned : plan.host_calls) {
        if (planned.function >= functions_.size()) throw std::logic_error("a host function is missing");
        if (planned.ahead) {
            ahead_.push_back(planned);
        } else {
            takes_turns_ = true;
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
        last.bytes = distance + size * real_bytes_;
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
    turn.output_bytes = end_of(writes);
    turn.inputs = device::PinnedMemory(context, end_of(reads));
    turn.outputs = device::PinnedMemory(context, turn.output_bytes * output_rows);
}

bool HostCalls::call(const plan::HostCall& planned, std::uint64_t step, const std::byte* input, std::byte* output) {
    const bool is_float = real_bytes_ == sizeof(float);
    input_.resize(planned.size_in);
    output_.assign(planned.size_out, 0);
    (is_float ? load<float> : load<double>)(input, input_);
    try {
        functions_[planned.function](step, input_, output_);
    } catch (...) {
        thrown_ = std::current_exception();
        return false;
    }
    (is_float ? store<float> : store<double>)(output_, output);
    return true;
}

std::uint32_t HostCalls::call_ahead(Block block, std::span<std::byte> feed) {
    if (ahead_.empty()) return block.count;
    for (std::uint32_t offset = 0; offset < block.count; ++offset) {
        for (const plan::HostCall& planned : ahead_) {
            std::byte* row = &feed[planned.feed_offset + offset * (planned.size_out * real_bytes_)];
            if (!call(planned, block.first + offset, nullptr, row)) return offset;
        }
    }
    return block.count;
}

bool HostCalls::take_turn(device::Queue& queue, const Arenas& arenas, const Turn& turn, std::uint64_t step) {
    const std::span<std::byte> inputs = turn.inputs.bytes();
    for (const auto& [first, place, bytes] : turn.reads) {
        const std::uint64_t frame = (step - first.input_delay) % first.input_frames;
        queue.read(arenas.signals, first.input_offset + frame * first.input_stride, inputs.subspan(place, bytes));
    }
    const std::uint64_t row = step % output_rows;
    if (!turn.reads.empty() || (row == 0 && !turn.calls.empty())) queue.finish();

    const std::span<std::byte> outputs = turn.outputs.bytes().subspan(row * turn.output_bytes);
    for (; next_call_ < turn.calls.size(); ++next_call_) {
        const auto& [planned, input_place, output_place] = turn.calls[next_call_];
        if (!call(planned, step, inputs.data() + input_place, outputs.data() + output_place)) return false;
    }
    next_call_ = 0;
    for (const auto& [first, place, bytes] : turn.writes) {
        queue.write(arenas.feed, first.feed_offset, outputs.subspan(place, bytes));
    }
    return true;
}

std::uint32_t HostCalls::take_turns(device::Queue& queue, const Arenas& arenas, Block block,
                                    const std::function<void(std::size_t, std::uint32_t)>& launch) {
    for (std::uint32_t offset = 0; offset < block.count; ++offset) {
        for (; next_region_ < turns_.size(); ++next_region_) {
            if (!take_turn(queue, arenas, turns_[next_region_], block.first + offset)) return offset;
            launch(next_region_, offset);
        }
        next_region_ = 0;
    }
    return block.count;
}

void HostCalls::rethrow() {
    if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

}  // namespace nefsim::run
