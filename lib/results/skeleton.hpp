#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/layout.hpp"
#include "support/files.hpp"

namespace nefsim::results {

inline constexpr std::size_t status_width = 16;  // bytes

/// With zeros, to that width.
std::string padded(Status status);

/// Where in the file each thing lies that is written during or after the run, in bytes from its start.
struct Offsets {
    struct Probe {
        std::uint64_t values = 0;  // "data", or "neuron" for events
        std::uint64_t times = 0;
        std::uint64_t runs = 0;  // of a sweep's events
    };
    struct Outcome {
        std::uint64_t status = 0, steps = 0, stopped = 0;
    };
    Outcome outcome;  // the root's attributes; `stopped` is an int64
    Outcome by_run;   // a sweep's columns; `stopped` is a uint8
    std::vector<Probe> probes;
    std::vector<std::uint64_t> arrays;
    std::map<std::string, std::uint64_t> known;  // the numbers of parameters and of the build, by path
};

/// An upper bound on the size of the file, which cannot overflow.
double skeleton_bytes(const Layout& layout);

/// Creates the HDF5 file `path` with all its structure, and closes it. What `Offsets` points to is left for the caller
/// to fill in, and reads as zeros until then. `outcome` is left to `find_outcome`. Throws hdf5::Failure.
Offsets write_skeleton(const std::string& path, const Layout& layout);

/// Nothing if the attributes are not as `write_skeleton` leaves them, as after another program has copied the file.
std::optional<Offsets::Outcome> find_outcome(const Descriptor& file, const Layout& layout);

}  // namespace nefsim::results
