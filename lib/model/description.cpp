#include "model/description.hpp"

#include <fmt/format.h>

#include <cmath>

namespace nefsim::model {

Seed derived_seed(Seed parent, std::string_view name) {
    std::uint32_t hash = 2166136261U;
    const auto mix = [&hash](std::string_view text) {
        for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
    };
    mix(std::to_string(parent));
    mix("/");
    mix(name);
    return hash % 2147483647U;
}

std::uint64_t Description::steps() const { return static_cast<std::uint64_t>(std::nearbyint(duration / dt)); }

std::string Description::name_of(const End& end) const {
    switch (end.kind) {
        case End::Kind::node: return nodes[end.index].name;
        case End::Kind::ensemble: return ensembles[end.index].name;
        case End::Kind::neurons:
        case End::Kind::neuron_state:
        case End::Kind::neuron_input: return ensembles[end.index].name + ".neurons";
        case End::Kind::connection: return connections[end.index].name;
        case End::Kind::rule: break;
    }
    const Connection& connection = connections[end.index];
    return connection.name + ".learning_rule" + (connection.rules.size() > 1 ? fmt::format(".{}", end.port) : "");
}

std::string Description::describe(const Connection& connection) const {
    return fmt::format("the connection {}from {} to {}", connection.named ? connection.name + ", " : "",
                       name_of(connection.pre), name_of(connection.post));
}

}  // namespace nefsim::model
