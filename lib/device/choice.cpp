#include "device/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "support/environment.hpp"
#include "support/letters.hpp"

namespace nefsim::device {
namespace {

/// GPUs come first, and among them those with memory of their own. Software comes last, whatever it claims to be.
auto merit(const Device* device) {
    return std::tuple(!is_software(*device), device->kind == "gpu", device->is_cpu(), !device->shares_host_memory,
                      device->driver == Driver::other, std::uint64_t{device->target.compute_units} * device->clock_mhz);
}

bool answers_to(const Device& device, const std::string& wish) {
    if (wish == "cpu" || wish == "gpu") return device.kind == wish;
    // Longer numbers are parts of names, such as 4090.
    const bool is_number = !wish.empty() && wish.size() <= 2 && wish.find_first_not_of("0123456789") == wish.npos;
    if (is_number) return device.number == std::stoul(wish);
    return is_named(device, wish) || (wish == "pocl" && device.driver == Driver::pocl);
}

using Faults = std::map<const Device*, std::string>;  // of the devices that were passed over

const Device& first_fit(const std::vector<const Device*>& ranked, const FitnessCheck& check, Faults& faults) {
    std::vector<Problem> refusals;
    for (const Device* device : ranked) {
        const std::string reason = check(*device);
        if (reason.empty()) return *device;
        faults[device] = reason;
        refusals.push_back({{}, describe_unfit(*device, reason)});
    }
    throw Error(Exit::no_resources, refusals);
}

void report(const Faults& faults, const Warn& warn) {
    if (!warn) return;
    for (const auto& [device, reason] : faults) warn({{}, describe_unfit(*device, reason + "\nso it is passed over")});
}

}  // namespace

std::vector<const Device*> rank_devices(const std::vector<Device>& devices, std::string_view wish) {
    const std::string setting = environment("NEFSIM_DEVICE");
    const bool from_environment = wish.empty() && !setting.empty();
    if (from_environment) wish = setting;

    std::vector<const Device*> ranked;
    for (const Device& device : devices) {
        if (answers_to(device, lower_case(wish))) ranked.push_back(&device);
    }
    std::ranges::stable_sort(ranked, std::greater{}, merit);
    if (!ranked.empty()) return ranked;

    std::string message =
        fmt::format("no device matches '{}'{}\nchoose one of these by number or by part of its name:", wish,
                    from_environment ? ", which NEFSIM_DEVICE asks for" : "");
    for (const Device& device : devices)
        message += fmt::format("\n{}: {} ({})", device.number, device.name, device.kind);
    throw Error(Exit::no_resources, message);
}

const Device& choose_device(const std::vector<Device>& devices, std::string_view wish, const Warn& warn,
                            const FitnessCheck& check) {
    Faults faults;
    const Device& chosen = first_fit(rank_devices(devices, wish), check, faults);
    report(faults, warn);
    return chosen;
}

std::vector<Device> choose_devices(const std::vector<Device>& devices, const std::vector<std::string>& wishes,
                                   const Warn& warn, const FitnessCheck& check) {
    std::vector<Device> chosen;
    Faults faults;
    const auto add = [&](const Device& device) {
        if (std::ranges::count(chosen, device.number, &Device::number) == 0) chosen.push_back(device);
    };
    for (const std::string& wish : wishes) {
        if (wish != "all") add(first_fit(rank_devices(devices, wish), check, faults));
        for (const Device& device : devices) {
            if (wish != "all" || is_software(device)) continue;
            if (const std::string reason = check(device); reason.empty()) {
                add(device);
            } else {
                faults[&device] = reason;
            }
        }
    }
    if (chosen.empty()) add(first_fit(rank_devices(devices, ""), check, faults));
    report(faults, warn);
    return chosen;
}

}  // namespace nefsim::device
