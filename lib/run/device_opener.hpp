#pragma once
#include <future>
#include <optional>
#include <string>

#include "device/choice.hpp"
#include "device/context.hpp"

namespace nefsim::run {

/// Chooses a device and opens it on another thread. That takes a GPU's driver a third of a second, in which a model can
/// be read and built. A failure is thrown only by the calls below, so that a bad model is reported first.
class DeviceOpener {
public:
    /// The arguments are as for `device::choose_device`.
    DeviceOpener(std::string wish, device::Warn warn);

    /// Known well before the context is, so planning can start.
    const device::Device& device() const { return device_.get(); }
    /// Call it once.
    device::Context context();

private:
    std::shared_future<device::Device> device_;
    std::future<std::optional<device::Context>> context_;
};

}  // namespace nefsim::run
