#include "target/target.hpp"

#include <nlohmann/json.hpp>

#include "support/embedded.hpp"
#include "support/error.hpp"

namespace nefsim::target {
namespace {

using nlohmann::json;

bool fits(const json& entry, const Capabilities& device) {
    const auto is_in = [&](const char* key, const std::string& text) {
        return text.find(entry.value(key, "")) != std::string::npos;
    };
    return entry.at("kind") == device.kind && is_in("vendor", device.vendor) && is_in("name", device.name) &&
           (device.has_ptx || !entry.value("ptx", false));
}

}  // namespace

Target::Target(Capabilities capabilities, const std::string& overrides) : Capabilities(std::move(capabilities)) {
    json values = json::object();
    for (const json& entry : json::parse(embedded_file("lib/target/tuning.json"), nullptr, true, true)) {
        if (fits(entry, *this)) values.update(entry.at("tuning"));
    }
    try {
        if (!overrides.empty()) values.update(json::parse(overrides));
        for_each_field(tuning, [&](std::string_view name, auto& field) {
            values.at(name).get_to(field);
            values.erase(name);
        });
    } catch (const json::exception& flaw) {
        throw Error(Exit::bad_input, std::string("NEFSIM_TUNING must be a JSON object of numbers\n") + flaw.what());
    }
    if (!values.empty()) throw Error(Exit::bad_input, "NEFSIM_TUNING has the unknown key " + values.begin().key());
}

}  // namespace nefsim::target
