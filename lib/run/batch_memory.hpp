#pragma once
#include "run/batch.hpp"
#include "run/launcher.hpp"

namespace nefsim::run {

/// The arenas of a batch on a device, with the runs one after another. Buffers are kept from batch to batch.
class BatchMemory {
public:
    BatchMemory(device::Context context, device::Queue& queue) : context_(std::move(context)), queue_(queue) {}

    /// The device's memory for each run of a batch, without the constants.
    static std::uint64_t bytes_a_run(const PlannedModel& model);

    /// `batch` must outlive the calls below.
    void load(const Batch& batch);
    const Arenas& arenas() const { return arenas_; }
    const device::Buffer& probes() const { return probes_; }

    /// Queues what a block's launches need. `steps` says how many of its steps each run takes.
    void open_block(Block block, std::span<const std::uint32_t> steps);
    /// Waits for the block, and makes `probes_of` valid.
    void close_block();
    std::span<const std::byte> probes_of(std::size_t run) const;

    /// For undoing a block.
    void save();
    void restore();

    /// Makes `state_of` valid for the runs from `first` to `last`.
    void fetch_state(std::size_t first, std::size_t last);
    std::span<const std::byte> state_of(std::size_t run) const;

private:
    void make_room(device::Buffer& buffer, std::uint64_t bytes) const;
    void upload(device::Buffer& buffer, std::uint64_t stride, std::vector<std::byte> Batch::Run::*head);
    void upload_tables();

    device::Context context_;
    device::Queue& queue_;
    const Batch* batch_ = nullptr;
    std::uint64_t state_stride_ = 0, signals_stride_ = 0, probes_stride_ = 0;
    std::uint64_t steps_offset_ = 0;  // in the tables
    Arenas arenas_;
    device::Buffer probes_, saved_state_, saved_signals_;
    device::PinnedMemory probes_copy_;
    std::vector<std::byte> staging_, feed_, zero_counts_, state_copy_;
};

}  // namespace nefsim::run
