// The device functions of the built-in types, without the values of their fields.
#pragma once
#include "ir/device_function.hpp"

namespace nefsim::types {

std::vector<ir::DeviceFunction> built_in_neuron_functions();
std::vector<ir::DeviceFunction> built_in_rule_functions();

inline std::vector<ir::DeviceFunction> built_in_functions() {
    std::vector<ir::DeviceFunction> all = built_in_neuron_functions();
    for (ir::DeviceFunction& rule : built_in_rule_functions()) all.push_back(std::move(rule));
    return all;
}

}  // namespace nefsim::types
