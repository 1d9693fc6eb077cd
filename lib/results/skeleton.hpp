#pragma once
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "results/layout.hpp"

namespace nefsim::results {

inline constexpr std::size_t status_width = 16;  // bytes, padded with zeros

/// Where in the file each thing lies that is written during or after the run, in bytes from its start.
struct Offsets {
    struct Probe {
        std::uint64_t values = 0;  // "data", or "neuron" for events
        std::uint64_t times = 0;
    };
    std::uint64_t status = 0;
    std::uint64_t steps = 0;    // an int64
    std::uint64_t stopped = 0;  // an int64
    std::vector<Probe> probes;
    std::vector<std::uint64_t> learned;
};

/// Structure beyond that of a `Layout`, such as a sweep's.
struct Addition {
    double bytes = 0;                              // an upper bound
    std::function<void(std::int64_t file)> write;  // gets the HDF5 identifier
};

/// Bytes of one row of "data" or one entry of "neuron".
std::uint64_t row_bytes(const ProbeLayout& probe, Precision precision);
std::uint64_t matrix_bytes(const LearnedLayout& learned, Precision precision);

/// An upper bound on the size of the file, which cannot overflow.
double skeleton_bytes(const Layout& layout);

/// Creates the HDF5 file `path` with all its structure, and closes it. What `Offsets` points to is left for the caller
/// to fill in; rows read as zeros until then. An event probe gets room for `rows` events. Throws hdf5::Failure.
Offsets write_skeleton(const std::string& path, const Layout& layout, const Addition& addition = {});

}  // namespace nefsim::results
