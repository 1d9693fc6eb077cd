// Whether a device can be trusted with our kernels.
#pragma once
#include <string_view>

#include "device/devices.hpp"

namespace nefsim::device {

/// Whether the name of the device or of its platform has this part, which is given in lower case.
bool is_named(const Device& device, std::string_view part);

/// An imitation of a GPU or an FPGA, or a checker: far slower than a driver for the CPU that it runs on.
bool is_software(const Device& device);

/// Whether our kernels are tested with its driver, so that their failing there is our fault.
bool is_tested(const Device& device);

/// Why the device cannot run our kernels rightly; empty if it can. Unless `is_tested`, this runs a small kernel.
std::string why_unfit(const Device& device);

/// The message for an `Error` or a warning.
std::string describe_unfit(const Device& device, std::string_view reason);

}  // namespace nefsim::device
