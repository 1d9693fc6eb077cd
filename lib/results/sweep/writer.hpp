#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "results/raw_file.hpp"
#include "results/sweep/skeleton.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::results {

/// Writes a sweep's result, which can be read at any moment, also after a kill. Values are NaN until they are written,
/// and a run counts once it has its status. Any thread may use it. Every call may throw Error (cannot write).
class SweepWriter {
public:
    /// Lays the file out under a temporary name. `common` has no probes or matrices.
    SweepWriter(Destination destination, Layout common, SweepLayout sweep, double sync_seconds);
    /// Without `finish`, leaves a published file marked "interrupted".
    ~SweepWriter();
    SweepWriter(const SweepWriter&) = delete;
    SweepWriter& operator=(const SweepWriter&) = delete;

    /// Only the room for events ever changes.
    const SweepLayout& layout() const { return sweep_; }
    Precision precision() const { return common_.precision; }
    /// Not while others write.
    const std::vector<RunOutcome>& outcomes() const { return outcomes_; }

    /// Puts the file at the destination, with status "running".
    void publish();
    /// Sets the status, puts the events in the order of their runs unless some run is pending, and frees the
    /// destination.
    void finish();

    /// One thread's writes, gathered into few system calls. Nothing is sure to be written before `flush`.
    class Buffer {
    public:
        explicit Buffer(SweepWriter& writer) : writer_(writer) {}

        /// `rows` has a sample of `shape`, in the sweep's precision, for each of `times`.
        void add_rows(std::size_t slot, std::size_t probe, const Shape& shape, std::span<const std::byte> rows,
                      std::span<const double> times);
        /// Those of one run must come in order.
        void add_events(std::size_t slot, std::size_t probe, std::span<const double> times,
                        std::span<const std::uint32_t> neurons);
        void add_array(std::size_t slot, std::size_t array, const Array& values);
        /// After all that the run has was added to this buffer, or to one that has been flushed.
        void end_run(std::size_t slot, RunOutcome outcome) { ended_.emplace_back(slot, outcome); }
        void flush();

    private:
        friend class SweepWriter;
        struct Values {
            std::uint64_t offset = 0;
            std::vector<std::byte> bytes;
        };
        struct Events {
            std::vector<double> times;
            std::vector<std::uint32_t> neurons, runs;
        };

        void add_values(std::size_t dataset, std::uint64_t offset, std::span<const std::byte> bytes);
        void count(std::size_t bytes);

        SweepWriter& writer_;
        std::map<std::size_t, Values> values_;  // by place in `SweepOffsets::values`
        std::map<std::size_t, Events> events_;  // by probe
        std::vector<std::pair<std::size_t, RunOutcome>> ended_;
        std::size_t held_bytes_ = 0;
    };

private:
    /// Events of one run that lie together.
    struct Stretch {
        std::uint64_t run = 0, first = 0, count = 0;
    };

    std::uint64_t dataset_bytes(std::size_t dataset) const;
    void fill_with_nan() const;
    void write_values(std::size_t dataset, std::uint64_t offset, std::span<const std::byte> bytes);
    void write_events(std::size_t probe, const Buffer::Events& events);
    void end_runs(std::vector<std::pair<std::size_t, RunOutcome>> ended);
    void write_outcomes(std::size_t first, std::size_t end) const;
    void write_status(Status status) const;
    std::uint64_t event_count(std::size_t probe) const;
    /// Replaces the file by one with the same content and the present room for events.
    void rewrite();

    std::optional<Destination> destination_;
    Layout common_;
    SweepLayout sweep_;
    SweepOffsets offsets_;
    std::unique_ptr<RawFile> file_;  // null once finished
    std::vector<RunOutcome> outcomes_;
    std::vector<std::vector<Stretch>> stretches_;  // by probe, in the file's order
    std::mutex mutex_;
    bool is_published_ = false;
    double sync_seconds_;
    Stopwatch since_sync_;
    bool has_synced_ = false;
};

}  // namespace nefsim::results
