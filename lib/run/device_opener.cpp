#include "run/device_opener.hpp"

#include "device/drivers.hpp"

namespace nefsim::run {

DeviceOpener::DeviceOpener(std::string wish, device::Warn warn) {
    device::prepare_drivers();
    device_ = std::async(std::launch::async, [wish = std::move(wish), warn = std::move(warn)] {
        return device::choose_device(device::list_devices(), wish, warn);
    });
    context_ = std::async(std::launch::async, [chosen = device_]() -> std::optional<device::Context> {
        // Oclgrind's check for uninitialised values crashes on any thread but the one that made the context.
        if (chosen.get().driver == device::Driver::oclgrind) return std::nullopt;
        return device::Context(chosen.get());
    });
}

device::Context DeviceOpener::context() {
    const std::optional<device::Context> opened = context_.get();
    return opened ? *opened : device::Context(device());
}

}  // namespace nefsim::run
