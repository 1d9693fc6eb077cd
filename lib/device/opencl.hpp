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
    cl::Context context;
};

struct Buffer::Handle {
    cl::Buffer buffer;
};

struct Kernel::Handle {
    cl::Kernel kernel;
};

/// Throws an `Error` for a shortage of memory or of the device, and any other failure as a bug.
[[noreturn]] void fail(cl_int status, const char* action);

inline void check(cl_int status, const char* action) {
    if (status != CL_SUCCESS) fail(status, action);
}

}  // namespace nefsim::device
