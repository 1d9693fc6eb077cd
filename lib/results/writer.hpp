#pragma once
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "results/earlier.hpp"
#include "results/metric.hpp"
#include "results/raw_file.hpp"
#include "support/stopwatch.hpp"

namespace nefsim::results {

/// Writes the result of a run or a sweep, which can be read at any moment, also after a kill. A row of a log counts
/// once it has its time, and a run of a sweep once it has its status; its values are NaN until they are written.
/// Any thread may use it. Every call may throw Error (cannot write), and all later ones then do, so that the file stays
/// as the failure left it.
class Writer {
public:
    /// Lays the file out under a temporary name, and reserves its space.
    Writer(Destination destination, Layout layout);
    /// Goes on with the single run at the destination, from `progress`. Rows that came after it no longer count.
    /// Throws Error (bad input) if the file lacks rows that it had then.
    Writer(Destination destination, Layout layout, const Progress& progress);
    /// Without `finish`, leaves a published file marked "interrupted".
    ~Writer();
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    const std::string& path() const { return path_; }
    /// With its probes and arrays in order. Only the room for events ever changes. See also `forget_known`.
    const Layout& layout() const { return layout_; }
    /// Not while others write.
    const std::vector<RunOutcome>& outcomes() const { return outcomes_; }

    /// Puts the file at the destination, with status "running".
    void publish();
    /// Waits until all that was flushed is on the disk.
    void secure();
    /// What was flushed of a run that is pending.
    Rows rows(std::size_t slot) const;
    /// Those of a single run so far, ordered by name.
    std::vector<Metric> metrics() const;
    /// Sets the status, publishes the file and frees the destination. If no run is pending, the file first loses its
    /// unused rows and the arrays that a single run was not given, and events are put in the order of their runs.
    void finish();

    class Buffer;

private:
    /// Rows of one run that lie together in a log.
    struct Stretch {
        std::uint64_t run = 0, first = 0, count = 0;
    };
    using Log = std::vector<Stretch>;
    /// A dataset of a log: its place in the file, and the bytes of a row.
    struct Column {
        std::uint64_t start = 0, width = 0;
    };
    /// Rows that a run has added to a log, or else the row that it has reached.
    struct Added {
        std::size_t slot = 0, probe = 0;
        std::uint64_t rows = 0;
    };
    using Outcomes = std::vector<std::pair<std::size_t, RunOutcome>>;

    // These three take the lock, for a `Buffer`. A `dataset` counts the probes and then the arrays.
    void write_values(std::size_t dataset, std::uint64_t offset, std::span<const std::byte> bytes);
    void append(std::size_t probe, const void* values, std::span<const double> times,
                std::span<const std::uint32_t> runs);
    void record(const std::vector<Added>& added, Outcomes& outcomes);

    static Layout in_order(Layout layout);
    template <class Action>
    void guarded(Action action);
    /// Parameters and the build may be as large as the weights. Once the file has them, only their shapes are kept.
    void forget_known();
    std::uint64_t length_of(std::size_t probe) const;
    void fill_with_nan(std::uint64_t offset, std::uint64_t run_bytes, Precision precision) const;
    void write_status(const RawFile& file, Status status) const;
    void sync();
    void settle(const RawFile& file) const;
    void make_room(std::size_t probe, std::span<const double> times);
    void tidy();
    /// Replaces the file by one with the layout `next`, and the stretches of `logs` in that order. If that fails,
    /// nothing has changed.
    void rewrite(const Layout& next, std::vector<Log> logs);
    std::vector<Column> columns_of(std::size_t probe, const RawFile& file) const;
    void copy_log(std::size_t probe, Log& log, const RawFile& next) const;

    std::string path_;
    std::optional<Destination> destination_;
    Layout layout_;
    std::unique_ptr<RawFile> file_;  // null once finished
    std::vector<RunOutcome> outcomes_;
    std::vector<Log> logs_;                                        // by probe
    std::vector<bool> has_array_;                                  // whether it was written to
    std::map<std::size_t, std::vector<std::uint64_t>> under_way_;  // by slot: the rows of each probe
    mutable std::mutex mutex_;
    std::exception_ptr failure_;
    bool is_published_ = false;
    bool has_synced_ = false;
    Stopwatch since_sync_;
};

/// One thread's writes, gathered into few system calls. Nothing is sure to be written before `flush`. Probes are
/// numbered as in `Writer::layout`. Pass only rows that count, in order of time: nothing is taken back.
class Writer::Buffer {
public:
    explicit Buffer(Writer& writer) : writer_(writer), layout_(writer.layout_) {}

    /// `rows` has a sample of `shape`, in the result's precision, for each of `times`.
    void add_rows(std::size_t slot, std::size_t probe, const Shape& shape, std::span<const std::byte> rows,
                  std::span<const double> times);
    void add_events(std::size_t slot, std::size_t probe, std::span<const double> times,
                    std::span<const std::uint32_t> neurons);
    void add_array(std::size_t slot, const std::string& path, const Array& values);
    /// After all that the run has was added to this buffer, or to one that has been flushed. A single run also tells
    /// by it how many steps it has come.
    void set_outcome(std::size_t slot, RunOutcome outcome) { outcomes_.emplace_back(slot, outcome); }
    void flush();

private:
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

    Writer& writer_;
    const Layout& layout_;
    std::map<std::size_t, Values> values_;  // by dataset
    std::map<std::size_t, Events> events_;  // by probe
    std::vector<Added> added_;
    Outcomes outcomes_;
    std::size_t held_bytes_ = 0;
};

/// `count` reals that are NaN.
std::vector<std::byte> nan_bytes(std::size_t count, Precision precision);

}  // namespace nefsim::results
