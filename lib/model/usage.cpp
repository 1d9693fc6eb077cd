#include "model/usage.hpp"

#include <utility>

namespace nefsim::model {
namespace {

/// The part of a value that an option has set, which has no line. Null if there is none.
const Json* part_from_option(const Json& value) {
    if (value.where.line == 0) return &value;
    for (const Json& item : value.items) {
        if (const Json* part = part_from_option(item)) return part;
    }
    return nullptr;
}

}  // namespace

Usage::Defining::Defining(Usage& usage, const Item& parameter)
    : usage_(usage), outer_(std::exchange(usage.defining_, parameter.json)) {
    const bool is_new = usage.needs_.try_emplace(parameter.json).second;
    if (is_new && parameter.json != nullptr && part_from_option(*parameter.json) != nullptr)
        usage.set_by_options_[parameter.path] = parameter.json;
}

std::set<const Json*> Usage::used() const {
    std::set<const Json*> found;
    for (std::vector<const Json*> open{nullptr}; !open.empty();) {
        const auto needs = needs_.find(open.back());
        open.pop_back();
        if (needs == needs_.end()) continue;
        for (const Json* needed : needs->second) {
            if (found.insert(needed).second) open.push_back(needed);
        }
    }
    return found;
}

void Usage::warn_of_settings(const std::set<const Json*>& used, Diagnostics& diagnostics) const {
    for (const auto& [path, parameter] : set_by_options_) {
        if (used.contains(parameter)) continue;
        diagnostics.warn({part_from_option(*parameter), path},
                         "is not used by anything in the model, so its value changes nothing");
    }
}

}  // namespace nefsim::model
