// What the results of runs and of sweeps both say of themselves. Every reading call may throw hdf5::Failure.
#pragma once
#include "results/layout.hpp"
#include "support/hdf5.hpp"

namespace nefsim::results {

inline constexpr std::int64_t format_version = 1;

struct Header {
    Status status = Status::running;
    std::uint64_t steps = 0;
    bool stopped = false;
    std::string version;
    Layout layout;  // without the steps, the build, and the sizes of probes and matrices
};

/// Throws unless the file is a result in a format that this release reads. `advice` is added for another kind of file.
void require_result(hid_t file, const std::string& advice);

inline bool is_sweep(hid_t file) { return hdf5::exists(file, "runs"); }

Header read_header(hid_t file);

/// Whether a stored model has that key, and not as null.
bool sets_top_key(const std::string& model, const char* key);

/// `values` is the probe's "data" or "neuron", and `times` its "t".
void write_meaning(const ProbeMeaning& meaning, hid_t group, hid_t values, hid_t times);

}  // namespace nefsim::results
