// What the results of runs and of sweeps both say of themselves. Every reading call may throw hdf5::Failure.
#pragma once
#include "results/layout.hpp"
#include "support/hdf5.hpp"

namespace nefsim::results {

inline constexpr std::int64_t format_version = 1;

/// Throws unless the file is a result in a format that this release reads. `advice` is added for another kind of file.
void require_result(hid_t file, const std::string& advice);

bool is_sweep(hid_t file);

Status read_status(hid_t file);

/// Without the steps, the build, and the sizes of probes and matrices.
Layout read_source(hid_t file);

/// `values` is the probe's "data" or "neuron", and `times` its "t".
void write_meaning(const ProbeMeaning& meaning, hid_t group, hid_t values, hid_t times);

}  // namespace nefsim::results
