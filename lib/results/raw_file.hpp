#pragma once
#include <cstdint>
#include <string>

#include "results/destination.hpp"
#include "results/skeleton.hpp"

namespace nefsim::results {

/// One version of a result file: laid out under a temporary name, and from then on changed only by overwriting bytes,
/// so that no moment of a kill can damage its structure. Every call may throw Error (cannot write).
class RawFile {
public:
    /// Lays the file out beside the destination, and reserves all its space on the disk.
    RawFile(const Destination& destination, const Layout& layout);
    /// Opens the file that is at the destination.
    RawFile(const Destination& destination, Offsets offsets);
    RawFile(const RawFile&) = delete;
    RawFile& operator=(const RawFile&) = delete;
    /// Removes the file unless it was published.
    ~RawFile();

    const Offsets& offsets() const { return offsets_; }

    /// Finds the attributes that change, in a file that was opened and has these values. False if that fails.
    bool find_outcome(const Layout& layout, Status status, std::uint64_t steps);

    /// Reserves all its space on the disk, where the file system can.
    void reserve() const;
    void read(std::uint64_t offset, void* data, std::size_t size) const;
    void write(std::uint64_t offset, const void* data, std::size_t size) const;
    void write_steps(std::uint64_t steps) const;
    /// Those of a sweep's runs from the slot `first` on.
    void write_run_outcomes(std::size_t first, std::span<const RunOutcome> outcomes) const;
    void write_outcome(Status status, std::uint64_t steps, bool stopped) const;
    void copy(std::uint64_t offset, const RawFile& source, std::uint64_t source_offset, std::uint64_t size) const;
    /// Gives the disk space of unused bytes back, where the file system can.
    void release(std::uint64_t offset, std::uint64_t size) const;
    /// Makes a network file system report now what it would otherwise report only on closing.
    void flush() const;
    void sync() const;

    /// Puts the file at the destination, in one step.
    void publish();
    void close();

private:
    void check_room(double bytes) const;
    void discard() const;
    void require(bool succeeded) const;

    std::string path_;
    std::string target_;
    std::string temporary_;  // empty once published
    Offsets offsets_;
    Descriptor file_;
};

}  // namespace nefsim::results
