#include "device/fitness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "device/program.hpp"
#include "support/embedded.hpp"
#include "support/letters.hpp"

namespace nefsim::device {
namespace {

std::string try_long_loop(const Device& device) {
    constexpr std::uint32_t turns = 1 << 18;
    std::uint64_t turns_made = 0;
    const Context context(device);
    const Buffer result(context, sizeof turns_made);
    Kernel kernel = Program(context, std::string(embedded_file("kernels/fitness.cl"))).kernel("count_turns");
    kernel.set(0, result);
    kernel.set(1, turns);
    Queue queue(context);
    queue.launch(kernel, {});
    queue.read(result, 0, std::as_writable_bytes(std::span(&turns_made, 1)));
    queue.finish();
    return turns_made == turns ? "" : fmt::format("it ends a loop of {} turns after {}", turns, turns_made);
}

}  // namespace

bool is_named(const Device& device, std::string_view part) {
    return lower_case(device.name + '\n' + device.platform).find(part) != std::string::npos;
}

bool is_software(const Device& device) {
    constexpr std::array names{"llvmpipe", "softpipe", "lavapipe", "swiftshader", "basic render", "oclgrind", "emulat"};
    return std::ranges::any_of(names, [&](const char* name) { return is_named(device, name); });
}

bool is_tested(const Device& device) {
    if (is_software(device)) return device.driver == Driver::oclgrind;
    return device.driver == Driver::pocl || device.platform.starts_with("NVIDIA");
}

std::string why_unfit(const Device& device) {
    const std::string version = device.opencl_version.substr(0, std::string_view("OpenCL 1.2").size());
    if (version == "OpenCL 1.0" || version == "OpenCL 1.1") return fmt::format("it has {}, and 1.2 is needed", version);
    if (is_tested(device)) return "";
    try {
        return try_long_loop(device);
    } catch (const std::runtime_error&) {
        return "it cannot be opened, or cannot run even a small test kernel";
    }
}

std::string describe_unfit(const Device& device, std::string_view reason) {
    return fmt::format(
        "device {}, '{}' of {} {}, cannot run nefsim's kernels\n{}\n"
        "choose another --device, or install a newer driver; for the CPU that is PoCL: apt install pocl-opencl-icd",
        device.number, device.name, device.platform, device.driver_version, reason);
}

}  // namespace nefsim::device
