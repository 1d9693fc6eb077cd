#include "run/device_opener.hpp"

#include "device/drivers.hpp"

namespace nefsim::run {

DeviceOpener::DeviceOpener(const std::string& wish, const device::Warn& warn) {
    open([wish, warn](const Devices& all) { return Devices{device::choose_device(all, wish, warn)}; });
}

DeviceOpener::DeviceOpener(const std::vector<std::string>& wishes, const device::Warn& warn) {
    open([wishes, warn](const Devices& all) { return device::choose_devices(all, wishes, warn); });
}

void DeviceOpener::open(const std::function<Devices(const Devices&)>& choose) {
    device::prepare_drivers();
    devices_ = std::async(std::launch::async, [choose] { return choose(device::list_devices()); });
    contexts_ = std::async(std::launch::async, [devices = devices_] {
        std::vector<std::shared_future<device::Context>> contexts;
        for (const device::Device& device : devices.get()) {
            // Oclgrind's check for uninitialised values crashes on any thread but the one that made the context.
            const auto when = device.driver == device::Driver::oclgrind ? std::launch::deferred : std::launch::async;
            contexts.emplace_back(std::async(when, [device] { return device::Context(device); }));
        }
        return contexts;
    });
}

}  // namespace nefsim::run
