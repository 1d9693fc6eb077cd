#pragma once
#include <span>
#include <vector>

#include "device/context.hpp"
#include "run/batch.hpp"
#include "run/schedule.hpp"
#include "support/rounding.hpp"

namespace nefsim::run {

constexpr std::uint64_t word_bytes = sizeof(std::uint32_t);

/// The buffers that stay the same in every block.
struct Arenas {
    device::Buffer constants, tables, state, signals, feed;
    std::vector<device::Buffer> fixed, learned;  // weights
};

/// How far apart the runs of a batch lie if each takes `bytes`. Each is aligned for the widest pack.
inline std::uint64_t stride_for(std::uint64_t bytes) { return round_up(bytes, 256); }

/// Whether kernels work on the very memory that the driver maps, so that the host needs no command to reach it.
bool shares_memory(const device::Device& device);
/// Where that is. It waits for the queue.
std::byte* address_of(device::Queue& queue, const device::Buffer& buffer);

/// The arenas of a batch on a device, with the runs one after another, and all copying to and from them. Buffers are
/// kept from batch to batch.
class DeviceMemory {
public:
    /// The host's copy of what one block is given. It must stay as it is until that block has ended.
    struct BlockInput {
        device::PinnedMemory feed, steps;
        bool is_in_place = false;  // the feed is then the shared one, and need not be sent
    };

    /// A copy of the buffers of learned weights, for the runs from `first` on.
    struct Learned {
        std::size_t first = 0;
        std::vector<std::vector<std::byte>> buffers;
    };

    DeviceMemory(device::Context context, device::Queue& queue) : context_(std::move(context)), queue_(queue) {}

    /// The device's memory for each run of a batch, without the constants.
    static std::uint64_t bytes_a_run(const plan::Plan& plan);

    /// Frees the host's copies as it goes. `batch` must outlive the calls below.
    void upload(Batch& batch);
    const Arenas& arenas() const { return arenas_; }

    /// Where the host sees those arenas, for a single run on a device that `shares_memory`. Otherwise null.
    struct Shared {
        std::byte *state = nullptr, *signals = nullptr, *feed = nullptr;
    };
    const Shared& shared() const { return shared_; }

    void make_room(BlockInput& input, bool is_in_place) const;
    /// Computes the feed of a block, but for the outputs of host functions.
    void fill_feed(const BlockInput& input, Block block) const;
    std::span<std::byte> feed_of(const BlockInput& input, std::size_t run) const;
    /// Queues the feed, and how many of the block's steps each run takes.
    void send(const BlockInput& input, std::span<const std::uint32_t> steps);

    /// Queue the copies around a call of the host. Offsets are in bytes, within the run.
    void read_signals(std::size_t run, std::uint64_t offset, std::span<std::byte> to);
    void write_feed(std::size_t run, std::uint64_t offset, std::span<const std::byte> from);

    /// For undoing a block.
    void save();
    void restore();

    /// These wait for the device. A snapshot and a graph need the run's own plan.
    Learned read_learned(std::size_t first, std::size_t last);
    std::vector<std::map<ir::MemberId, double>> read_rounded_away();
    ir::Graph read_graph(std::size_t run);
    plan::Snapshot read_snapshot(std::size_t run, std::uint64_t step);
    void write_snapshot(std::size_t run, const plan::Snapshot& snapshot);
    void write_state(std::size_t run, std::uint64_t offset, std::span<const std::byte> from);
    /// One row of an operator's state, as in a `plan::Snapshot`, unless that is a ring. Empty if it has none.
    std::vector<double> read_row(std::size_t run, ir::OperatorId op, std::size_t row);
    void write_row(std::size_t run, ir::OperatorId op, std::size_t row, std::span<const double> values);
    /// Replaces those of a run's learned matrices that have these paths.
    void write_learned(std::size_t run, const std::vector<plan::Plan::Learned>& matrices);

    /// Any thread may call it.
    std::vector<plan::Plan::Learned> learned(const Learned& copy, std::size_t run) const;

private:
    const plan::Plan& plan() const { return *batch_->plan; }
    const plan::Plan& own_plan(std::size_t run) const { return *batch_->runs[run].plan; }
    std::size_t run_count() const { return batch_->runs.size(); }
    std::uint64_t feed_bytes() const { return (run_count() - 1) * feed_stride_ + plan().feed_bytes; }

    void make_room(device::Buffer& buffer, std::uint64_t bytes) const;
    void upload(device::Buffer& buffer, std::uint64_t bytes, std::span<const std::byte> heads, std::size_t count,
                std::uint64_t stride);
    void upload_tables(std::span<Batch::Run> runs);
    void upload_weights(Batch& batch);
    /// `start` is where a run's part begins.
    plan::WeightBuffers::Copy copier(const std::vector<device::Buffer>& buffers, std::uint64_t start, bool to_device);
    void visit_row(std::size_t run, ir::OperatorId op, std::size_t row, bool writes,
                   const std::function<void(std::size_t element, std::byte* value)>& visit);
    void copy_image(plan::StateImage& image, std::size_t run, bool to_device);

    device::Context context_;
    device::Queue& queue_;
    const Batch* batch_ = nullptr;
    std::uint64_t state_stride_ = 0, signals_stride_ = 0;
    std::uint64_t learned_stride_ = 0;  // a run that needs several buffers is alone in its batch
    std::uint64_t feed_stride_ = 0;     // 0 if the runs share it
    std::uint64_t steps_offset_ = 0;    // in the tables; 0 for a single run, which takes all steps of every block
    Arenas arenas_;
    Shared shared_;
    device::Buffer saved_state_, saved_signals_;
    std::vector<device::Buffer> saved_learned_;
};

}  // namespace nefsim::run
