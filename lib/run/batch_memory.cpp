#include "run/batch_memory.hpp"

#include <algorithm>
#include <cstring>

#include "plan/machine.hpp"
#include "plan/rows.hpp"

namespace nefsim::run {
namespace {

constexpr std::uint64_t word_bytes = sizeof(std::uint32_t);

/// Each run's part is aligned for the widest pack.
std::uint64_t stride_for(std::uint64_t bytes) { return plan::round_up(bytes, 256); }

}  // namespace

std::uint64_t BatchMemory::bytes_a_run(const PlannedModel& model) {
    const plan::Plan& plan = model.plan;
    const std::uint64_t changing = stride_for(plan.state.bytes) + stride_for(plan.signals.bytes);
    return stride_for(plan.tables.bytes) + stride_for(plan.probe_bytes) + (model.needs_replays() ? 2 : 1) * changing;
}

void BatchMemory::make_room(device::Buffer& buffer, std::uint64_t bytes) const {
    if (buffer.size() >= std::max<std::uint64_t>(bytes, 1)) return;
    buffer = {};
    buffer = device::Buffer(context_, bytes);
}

void BatchMemory::load(const Batch& batch) {
    batch_ = &batch;
    const plan::Plan& plan = batch.model.plan;
    state_stride_ = stride_for(plan.state.bytes);
    signals_stride_ = stride_for(plan.signals.bytes);
    probes_stride_ = stride_for(plan.probe_bytes);

    make_room(arenas_.constants, stride_for(batch.constants->size()));
    queue_.write(arenas_.constants, 0, *batch.constants);
    upload_tables();
    upload(arenas_.state, state_stride_, &Batch::Run::state);
    upload(arenas_.signals, signals_stride_, &Batch::Run::signals);
    make_room(arenas_.feed, plan.feed_bytes);
    feed_.resize(plan.feed_bytes);
    make_room(probes_, batch.runs.size() * probes_stride_);
    if (probes_copy_.bytes().size() < probes_.size()) probes_copy_ = device::PinnedMemory(context_, probes_.size());
    zero_counts_.resize(batch.runs.size() * word_bytes);
}

void BatchMemory::upload(device::Buffer& buffer, std::uint64_t stride, std::vector<std::byte> Batch::Run::*head) {
    const std::vector<Batch::Run>& runs = batch_->runs;
    make_room(buffer, runs.size() * stride);
    queue_.fill(buffer, 0, runs.size() * stride, 0);
    staging_.clear();
    for (const Batch::Run& run : runs) staging_.insert(staging_.end(), (run.*head).begin(), (run.*head).end());
    queue_.write_rows(buffer, 0, stride, staging_, (runs[0].*head).size());
    queue_.finish();
}

void BatchMemory::upload_tables() {
    const std::vector<Batch::Run>& runs = batch_->runs;
    const plan::Plan& plan = batch_->model.plan;
    const bool are_equal =
        std::ranges::all_of(runs, [&](const Batch::Run& run) { return run.tables == runs[0].tables; });
    const std::size_t copies = are_equal ? 1 : runs.size();
    const std::uint64_t stride = stride_for(plan.tables.bytes);
    steps_offset_ = copies * stride;
    staging_.assign(steps_offset_, {});
    for (std::size_t i = 0; i < copies; ++i) std::ranges::copy(runs[i].tables, &staging_[i * stride]);

    plan::rows::Header header{};
    std::memcpy(&header, staging_.data(), sizeof header);
    header.tables_stride = are_equal ? 0 : static_cast<std::uint32_t>(stride / word_bytes);
    header.state_stride = static_cast<std::uint32_t>(state_stride_ / plan.real_bytes());
    header.signals_stride = static_cast<std::uint32_t>(signals_stride_ / plan.real_bytes());
    header.probes_stride = static_cast<std::uint32_t>(probes_stride_ / word_bytes);
    header.run_steps = static_cast<std::uint32_t>(steps_offset_ / word_bytes);
    std::memcpy(staging_.data(), &header, sizeof header);

    make_room(arenas_.tables, steps_offset_ + runs.size() * word_bytes);
    queue_.write(arenas_.tables, 0, staging_);
    queue_.finish();
}

void BatchMemory::open_block(Block block, std::span<const std::uint32_t> steps) {
    static_assert(plan::all_well == 0xFFFFFFFF);
    const plan::Plan& plan = batch_->model.plan;
    queue_.write(arenas_.tables, steps_offset_, std::as_bytes(steps));
    if (!feed_.empty()) plan.fill_feed(block.first, block.count, feed_);
    queue_.write(arenas_.feed, 0, feed_);
    queue_.fill(probes_, 0, steps.size() * probes_stride_, 0xFF);
    for (const plan::ProbeBuffer& buffer : plan.probes) {
        if (buffer.probe.event_height > 0)
            queue_.write_rows(probes_, buffer.offset, probes_stride_, zero_counts_, word_bytes);
    }
}

void BatchMemory::close_block() {
    queue_.read(probes_, 0, probes_copy_.bytes().first(batch_->runs.size() * probes_stride_));
    queue_.finish();
}

std::span<const std::byte> BatchMemory::probes_of(std::size_t run) const {
    return probes_copy_.bytes().subspan(run * probes_stride_, probes_stride_);
}

void BatchMemory::save() {
    make_room(saved_state_, arenas_.state.size());
    make_room(saved_signals_, arenas_.signals.size());
    queue_.copy(arenas_.state, saved_state_);
    queue_.copy(arenas_.signals, saved_signals_);
}

void BatchMemory::restore() {
    queue_.copy(saved_state_, arenas_.state);
    queue_.copy(saved_signals_, arenas_.signals);
}

void BatchMemory::fetch_state(std::size_t first, std::size_t last) {
    state_copy_.resize(batch_->runs.size() * state_stride_);
    queue_.read(arenas_.state, first * state_stride_,
                std::span(state_copy_).subspan(first * state_stride_, (last - first + 1) * state_stride_));
    queue_.finish();
}

std::span<const std::byte> BatchMemory::state_of(std::size_t run) const {
    return std::span(state_copy_).subspan(run * state_stride_, state_stride_);
}

}  // namespace nefsim::run
