#pragma once
#include "model/fields.hpp"
#include "model/network.hpp"

namespace nefsim::model {

/// The fields of a connection, as far as defaults and then the member itself have given them.
struct ConnectionDraft {
    Connection connection;
    std::optional<Seed> seed;
    Values delay;
    types::Value transform;  // these two are interpreted once the sizes are known
    std::optional<Item> function;
    Scope* function_scope = nullptr;
    bool is_sound = true;

    void read(Fields& fields);
};

/// Adds the network's connections to the description, in the order of `list`.
void read_connections(const Item& list, const ConnectionDraft& defaults, Network& network, Scope& scope);

}  // namespace nefsim::model
