#pragma once
#include <vector>

#include "checkpoint/checkpoint.hpp"
#include "run/block_buffer.hpp"
#include "run/sample_sink.hpp"
#include "run/spikes.hpp"

namespace nefsim::run {

/// Turns finished blocks into samples with their times.
class SampleReader {
public:
    SampleReader(const plan::Plan& plan, double dt);

    /// Gives `sink` the samples of the first `good_steps` steps of `block`. Blocks must come in order.
    void read(BlockBuffer& buffer, Block block, std::uint32_t good_steps, SampleSink& sink);

    /// The same for one run of a batch. `bytes` is its part of the probes buffer, and `steps` is from `steps_in`.
    using RowSteps = std::vector<std::vector<std::uint64_t>>;
    void read(std::span<const std::byte> bytes, const RowSteps& steps, Block good, SampleSink& sink);
    /// The `row_steps` of each probe.
    RowSteps steps_in(Block block) const;

    /// Gives `sink` the reductions whose parts the end of the run cuts short.
    void finish(SampleSink& sink);

    /// Those same reductions by probe, for a checkpoint and from one.
    std::map<std::string, checkpoint::OpenSample> open_samples() const;
    void reopen(const std::map<std::string, checkpoint::OpenSample>& samples);

private:
    /// A reduction's row that later steps may still change.
    struct OpenRow {
        std::vector<std::byte> values;
        std::uint64_t step = 0;  // 0: there is none
    };

    std::uint64_t row_bytes(std::size_t probe) const;
    ByteRange used_range(std::size_t probe, std::span<const std::byte> bytes, const RowSteps& steps) const;
    void read_events(std::size_t probe, std::span<const std::byte> bytes, Block block, SampleSink& sink);
    void read_rows(std::size_t probe, std::span<const std::byte> bytes, std::span<const std::uint64_t> steps,
                   std::uint64_t last_good_step, SampleSink& sink);

    std::vector<plan::ProbeBuffer> probes_;
    std::size_t real_bytes_;
    double dt_;
    std::vector<OpenRow> open_rows_;
    std::vector<double> times_;
    SpikeSorter sorter_;
};

}  // namespace nefsim::run
