#include "device/devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "device/opencl.hpp"
#include "support/environment.hpp"
#include "support/error.hpp"

namespace nefsim::device {
namespace {

std::string install_advice() {
    return std::string(
               "install your GPU's driver, or one for the CPU: apt install pocl-opencl-icd, or pip's nefsim[intel]") +
           (environment("OCL_ICD_VENDORS").empty() ? "" : "\n$OCL_ICD_VENDORS is set, and hides /etc/OpenCL/vendors");
}

/// So that a GPU's kernels can be tested on a CPU.
target::Capabilities with_kernel_style(target::Capabilities limits) {
    const std::string style = environment("NEFSIM_KERNEL_STYLE");
    if (style == "cpu" || style == "gpu") {
        limits.kind = style;
    } else if (style == "portable") {
        limits.kind = "gpu";
        limits.has_ptx = limits.has_float64 = limits.has_atomics64 = false;
    } else if (!style.empty()) {
        throw Error(Exit::bad_input,
                    fmt::format("NEFSIM_KERNEL_STYLE is '{}'\nset it to cpu, gpu or portable, or unset it", style));
    }
    return limits;
}

bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Some drivers pad their names.
std::string trimmed(std::string text) {
    constexpr std::string_view padding(" \0", 2);
    text.erase(text.find_last_not_of(padding) + 1);
    return text.erase(0, text.find_first_not_of(padding));
}

bool takes_ptx(const cl::Device& device, std::string_view extensions) {
    constexpr cl_uint first_with_acquire_release = 7;
    cl_uint major = 0;
    return contains(extensions, "cl_nv_device_attribute_query") &&
           device.getInfo(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, &major) == CL_SUCCESS &&
           major >= first_with_acquire_release;
}

target::Capabilities limits_of(const cl::Device& device, const Device& known) {
    const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
    const std::size_t group_size = std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                            device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().at(0));
    return {.kind = known.is_cpu() ? "cpu" : "gpu",
            .vendor = known.vendor,
            .name = known.name,
            .has_ptx = known.driver == Driver::other && takes_ptx(device, extensions),
            .has_float64 = contains(extensions, "cl_khr_fp64"),
            .has_atomics64 = contains(extensions, "cl_khr_int64_base_atomics"),
            .compute_units = std::max(1U, device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
            .clock_mhz = known.clock_mhz,
            .float_width = std::max(1U, device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>()),
            .max_group_size = static_cast<std::uint32_t>(group_size),
            .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
            .max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>()};
}

Driver driver_of(std::string_view platform) {
    if (contains(platform, "Portable Computing Language")) return Driver::pocl;
    return contains(platform, "Oclgrind") ? Driver::oclgrind : Driver::other;
}

const char* kind_of(cl_device_type type) {
    if ((type & CL_DEVICE_TYPE_CPU) != 0) return "cpu";  // first, because Oclgrind claims every type
    return (type & CL_DEVICE_TYPE_GPU) != 0 ? "gpu" : "accelerator";
}

Device describe(const cl::Platform& platform, const cl::Device& device, std::size_t number) {
    Device found;
    found.number = static_cast<unsigned>(number);
    found.name = trimmed(device.getInfo<CL_DEVICE_NAME>());
    found.vendor = trimmed(device.getInfo<CL_DEVICE_VENDOR>());
    found.platform = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
    found.opencl_version = trimmed(device.getInfo<CL_DEVICE_VERSION>());
    found.driver_version = trimmed(device.getInfo<CL_DRIVER_VERSION>());
    found.kind = kind_of(device.getInfo<CL_DEVICE_TYPE>());
    found.driver = driver_of(found.platform);
    found.shares_host_memory = found.is_cpu() || device.getInfo<CL_DEVICE_HOST_UNIFIED_MEMORY>() != 0;
    found.clock_mhz = device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>();
    found.local_memory_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
    found.target = target::Target(with_kernel_style(limits_of(device, found)), environment("NEFSIM_TUNING"));
    // Without PTX, nothing makes one of a GPU's work-groups see what another has written.
    if (!found.is_cpu() && !found.target.has_ptx) found.target.tuning.barrier_seconds = 0;
    found.handle = std::make_shared<Device::Handle>(Device::Handle{device});
    return found;
}

}  // namespace

std::vector<Device> list_devices() {
    std::vector<cl::Platform> platforms;
    // Khronos' loader cuts this list apart where it lies, and child processes would inherit only its first driver.
    const std::string drivers = environment("OCL_ICD_FILENAMES");
    const cl_int status = cl::Platform::get(&platforms);
    if (environment("OCL_ICD_FILENAMES") != drivers) setenv("OCL_ICD_FILENAMES", drivers.c_str(), 1);
    if (status != CL_SUCCESS || platforms.empty()) {
        throw Error(Exit::no_resources, "no OpenCL platform is installed\n" + install_advice());
    }
    std::vector<Device> found;
    for (const cl::Platform& platform : platforms) {
        std::vector<cl::Device> devices;
        if (platform.getDevices(CL_DEVICE_TYPE_ALL, &devices) != CL_SUCCESS) continue;
        for (const cl::Device& device : devices) {
            if (device.getInfo<CL_DEVICE_AVAILABLE>() != 0 && device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() != 0) {
                found.push_back(describe(platform, device, found.size()));
            }
        }
    }
    if (found.empty()) {
        throw Error(Exit::no_resources, fmt::format("the OpenCL platform '{}' has no usable device\n{}",
                                                    platforms[0].getInfo<CL_PLATFORM_NAME>(), install_advice()));
    }
    return found;
}

}  // namespace nefsim::device
