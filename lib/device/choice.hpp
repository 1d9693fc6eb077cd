// Which device a wish means.
#pragma once
#include <functional>

#include "device/fitness.hpp"
#include "support/error.hpp"

namespace nefsim::device {

using FitnessCheck = std::function<std::string(const Device&)>;
using Warn = std::function<void(const Problem&)>;

/// The devices that answer to `wish`, the best first; an `Error` if none does. `wish` is "cpu", "gpu", a device's
/// number or part of its name. Empty means $NEFSIM_DEVICE, or else any.
std::vector<const Device*> rank_devices(const std::vector<Device>& devices, std::string_view wish);

/// The best of those that can run our kernels. Throws an `Error` if none can, and else warns of each better one.
const Device& choose_device(const std::vector<Device>& devices, std::string_view wish, const Warn& warn = {},
                            const FitnessCheck& check = why_unfit);

/// One for each wish, without repeats. "all" means each fit device that is not software, or else the default.
std::vector<Device> choose_devices(const std::vector<Device>& devices, const std::vector<std::string>& wishes,
                                   const Warn& warn = {}, const FitnessCheck& check = why_unfit);

}  // namespace nefsim::device
