// The device functions of the built-in types by `ir::DeviceFunction::name`, without the values of their fields.
#pragma once
#include <optional>

#include "ir/device_function.hpp"

namespace nefsim::types {

std::optional<ir::DeviceFunction> built_in_neuron_function(const std::string& name);
std::optional<ir::DeviceFunction> built_in_rule_function(const std::string& name);

}  // namespace nefsim::types
