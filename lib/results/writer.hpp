#pragma once
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "results/destination.hpp"
#include "results/earlier.hpp"

namespace nefsim::results {

/// Writes a result file that can be read at any moment, also after a kill. Use it from one thread at a time.
/// Probes and learned matrices are numbered as in the layout. Every call may throw Error (cannot write).
class Writer {
public:
    /// Lays the file out, reserves its space and only then puts it at the destination, with status "running".
    Writer(Destination destination, Layout layout);
    /// Goes on with the result at the destination, from `progress`. Rows that came after it no longer count.
    Writer(Destination destination, Layout layout, const Progress& progress);
    /// Without `finish`, leaves the file marked "interrupted".
    ~Writer();
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    const std::string& path() const;

    /// Adds one row for each of `times`. `rows` holds them one after another without gaps, in the run's precision.
    /// Pass only rows that count: nothing is taken back.
    void append_rows(std::size_t probe, const void* rows, std::span<const double> times);

    /// Adds spikes, ordered by time and then neuron. Both spans have one entry a spike.
    void append_events(std::size_t probe, std::span<const double> times, std::span<const std::uint32_t> neurons);

    /// Records that every probe has been given all its samples up to this step. Call it once a block.
    void commit(std::uint64_t steps);

    /// Waits until all that was committed is on the disk.
    Progress secure();

    /// Stores a learned matrix, row by row in the run's precision. Call it before `finish`.
    void write_learned(std::size_t index, const void* values);

    /// Ends the run after `steps` steps, and frees the destination. An interrupted file keeps its unused rows; any
    /// other is rewritten without them, if it has any. Learned matrices that were not written are then left out.
    void finish(Status status, std::uint64_t steps, bool stopped = false);

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace nefsim::results
