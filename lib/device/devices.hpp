// Finding OpenCL devices.
#pragma once
#include <memory>
#include <string>
#include <vector>

#include "target/target.hpp"

namespace nefsim::device {

/// Drivers that need care of their own.
enum class Driver {
    other,
    pocl,
    oclgrind,  // a checking interpreter, which must be called from one thread at a time
};

struct Device {
    unsigned number = 0;  // its place in `list_devices`
    std::string name, vendor, platform, opencl_version, driver_version;
    std::string kind;  // "cpu", "gpu" or "accelerator"
    Driver driver = Driver::other;
    bool shares_host_memory = false;
    std::uint32_t clock_mhz = 0;
    std::uint64_t local_memory_bytes = 0;
    target::Target target;  // with $NEFSIM_KERNEL_STYLE and $NEFSIM_TUNING applied

    struct Handle;
    std::shared_ptr<const Handle> handle;

    bool is_cpu() const { return kind == "cpu"; }
};

/// Every device that can compile kernels. Throws an `Error` that says what to install if there is none.
/// Call `prepare_drivers` first.
std::vector<Device> list_devices();

}  // namespace nefsim::device
