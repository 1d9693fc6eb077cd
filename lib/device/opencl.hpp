// What the public headers of this folder hide. Nothing outside the folder includes this.
#pragma once
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include "device/context.hpp"

namespace nefsim::device {

struct Device::Handle {
    cl::Device device;
};

struct Context::Handle {
    Device device;
    cl::Context context;
};

struct Buffer::Handle {
    cl::Buffer buffer;
};

struct Kernel::Handle {
    Context context;
    cl::Kernel kernel;
};

/// Throws a failure as a bug where the driver `is_tested`, and elsewhere as an `Error` that blames the device.
[[noreturn]] void blame(const Device& device, const std::string& failure);

/// Throws an `Error` for a shortage of memory or of the device, and leaves any other failure to `blame`.
void check(const Context& context, cl_int status, const char* action);

}  // namespace nefsim::device
