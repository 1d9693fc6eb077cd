// Walks over the part of a probe that counts, in memory that does not grow with its length.
// Every call may throw Error (bad input).
#pragma once
#include <algorithm>
#include <span>

#include "results/read/result.hpp"

namespace nefsim::results {

/// By slot and then by time. It passes over the samples that a run of a sweep lacks; values that it lacks are NaN.
class SampleCursor {
public:
    /// `slots` rise, and outlive this. `peers` is the number of cursors that are in use at once.
    SampleCursor(const Result& result, const StoredProbe& probe, std::span<const std::size_t> slots,
                 std::size_t peers = 1);

    /// Moves to the first or the next sample. False at the end.
    bool next();
    std::size_t slot() const { return slots_[run_]; }
    std::uint64_t row() const { return row_; }
    /// That of the row, which all runs share.
    double planned_time() const { return times_[row_ - first_row_]; }
    /// Earlier for a metric of a run that stopped.
    double time() const { return std::min(planned_time(), end_); }
    std::span<const double> values() const { return sample_; }

private:
    void load();
    bool take_sample();

    const Result& result_;
    const StoredProbe& probe_;
    std::span<const std::size_t> slots_;
    std::size_t most_rows_;
    bool is_sweep_, is_padded_;
    std::size_t run_ = 0;  // a place in `slots_`
    std::uint64_t row_ = UINT64_MAX;
    double end_ = INFINITY;
    std::span<double> sample_;

    // What is in memory: some rows of one slot, or all rows of several.
    std::size_t first_slot_ = 0, slot_count_ = 0;
    std::uint64_t first_row_ = 0;
    std::vector<double> times_, values_;
};

/// A sweep's probe, with the shape that it has in one run. Cursors on it are for that run alone.
StoredProbe without_padding(const Result& result, const StoredProbe& probe, std::size_t slot);

/// In the order of the file.
class EventCursor {
public:
    EventCursor(const Result& result, const StoredProbe& probe, std::span<const std::size_t> slots);

    bool next();
    std::size_t slot() const { return runs_.empty() ? 0 : runs_[place_] - first_run_; }
    double time() const { return times_[place_]; }
    std::uint32_t neuron() const { return neurons_[place_]; }

private:
    void load();

    const Result& result_;
    const StoredProbe& probe_;
    std::vector<bool> is_wanted_;  // by slot
    std::uint64_t first_run_ = 0;
    std::uint64_t loaded_ = 0;
    std::size_t place_ = 0;
    std::vector<double> times_;
    std::vector<std::uint32_t> neurons_, runs_;
};

}  // namespace nefsim::results
