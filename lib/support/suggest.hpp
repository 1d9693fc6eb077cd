#pragma once
#include <string>
#include <string_view>
#include <vector>

namespace nefsim {

/// The known names nearest to a misspelt one: all that are equally near, sorted. Empty if none is at all alike.
std::vector<std::string> nearest_names(std::string_view name, const std::vector<std::string>& known);

/// A further line for a message, with its leading newline: "\ndid you mean 'tau_rc' or 'tau_ref'?". Empty if no known
/// name is at all alike.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& known);

/// The same, but only for a slip of the fingers. For a name that more likely means something that does not exist here.
std::string did_you_mistype(std::string_view name, const std::vector<std::string>& known);

}  // namespace nefsim
