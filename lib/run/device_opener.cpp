#include "run/device_opener.hpp"

#include "device/drivers.hpp"

namespace nefsim::run {

DeviceOpener::DeviceOpener(std::string wish) {
    device::prepare_drivers();
    device_ = std::async(std::launch::async,
                         [wish = std::move(wish)] { return device::choose_device(device::list_devices(), wish); });
    context_ = std::async(std::launch::async, [chosen = device_] { return device::Context(chosen.get()); });
}

}  // namespace nefsim::run
