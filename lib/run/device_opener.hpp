#pragma once
#include <functional>
#include <future>
#include <string>

#include "device/choice.hpp"
#include "device/context.hpp"

namespace nefsim::run {

/// Chooses devices and opens them on other threads. That takes a GPU's driver a third of a second, in which a model can
/// be read and built. A failure is thrown only by the calls below, so that a bad model is reported first.
class DeviceOpener {
public:
    using Devices = std::vector<device::Device>;

    /// As for `device::choose_device` and `device::choose_devices`.
    DeviceOpener(const std::string& wish, const device::Warn& warn);
    DeviceOpener(const std::vector<std::string>& wishes, const device::Warn& warn);

    /// Known well before their contexts are, so planning can start.
    const Devices& devices() const { return devices_.get(); }
    const device::Context& context(std::size_t index) const { return contexts_.get()[index].get(); }

private:
    void open(const std::function<Devices(const Devices&)>& choose);

    std::shared_future<Devices> devices_;
    std::shared_future<std::vector<std::shared_future<device::Context>>> contexts_;
};

}  // namespace nefsim::run
