#pragma once
#include "device/context.hpp"

namespace nefsim::device {

/// What bounds a simulation on a device. Each figure is the best of several tries; rates are in bytes per second.
struct Measurements {
    double queued_launch_seconds = 0;
    double awaited_launch_seconds = 0;
    double read_rate = 0;  // by a kernel, from a buffer larger than the caches
    double pinned_download_rate = 0, pageable_download_rate = 0;
    double pinned_upload_rate = 0, pageable_upload_rate = 0;
    double zero_by_fill_rate = 0;
    double zero_by_copy_rate = 0;  // from another device buffer
};

/// Takes a few seconds.
Measurements measure(const Context& context);

}  // namespace nefsim::device
