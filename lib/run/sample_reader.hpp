#pragma once
#include <vector>

#include "checkpoint/checkpoint.hpp"
#include "run/block_buffer.hpp"
#include "run/sample_sink.hpp"
#include "run/spikes.hpp"

namespace nefsim::run {

/// Turns one run's finished blocks into samples with their times.
class SampleReader {
public:
    /// `plan` must outlive it.
    explicit SampleReader(const plan::Plan& plan);

    /// The `row_steps` of each probe, which are the same for all runs that took the same steps.
    using RowSteps = std::vector<std::vector<std::uint64_t>>;
    RowSteps steps_in(Block block) const;

    /// What `read` looks at in `bytes`, the run's part of the probes buffer. It needs only the event counts.
    std::vector<ByteRange> used_ranges(std::span<const std::byte> bytes, const RowSteps& steps) const;
    /// Gives `sink` the samples of `good`, the steps of a block before any fault. Blocks must come in order.
    void read(std::span<const std::byte> bytes, const RowSteps& steps, Block good, SampleSink& sink);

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

    std::span<const plan::ProbeBuffer> probes_;
    Precision precision_;
    double dt_;
    std::vector<OpenRow> open_rows_;
    std::vector<double> times_;
    SpikeSorter sorter_;
};

}  // namespace nefsim::run
