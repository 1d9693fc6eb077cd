// A network while it is being read: the names inside it, and references to them.
#pragma once
#include "model/prebuilt/prebuilt.hpp"
#include "model/scope.hpp"

namespace nefsim::model {

struct Network;

/// What a name stands for. If nothing is set, the member has a problem.
struct Named {
    Location where;
    std::optional<End> end;
    std::unique_ptr<Network> network;
    std::shared_ptr<Prebuilt> prebuilt;
    bool is_pending = false;  // a connection that has yet to be read
};

struct Network {
    std::string prefix;  // of the full names of its members: "" or "motor."
    Seed seed = 0;
    std::size_t depth = 0;
    std::unordered_map<std::string, Named> members;
    std::set<std::string> missed;  // unknown names that have been reported
    bool lacks_names = false;      // because of a problem, so that a reference to an unknown one is no news

    /// Throws Error if the name is taken.
    Named& add(const std::string& name, const Item& item);
};

/// Thrown by a reference to a pending connection.
struct NotYetRead {};

/// A reference, up to its index.
struct Reference {
    End end;            // its slice is not yet set
    std::string name;   // as written, with braces filled in
    std::string index;  // what stands between the brackets, or nothing
    Item item;

    /// Applies the index to a vector of `size` values.
    Slice slice(std::size_t size, Scope& scope) const;
};

/// `text` is that of `item` with its braces filled in. With a `port`, a network stands for its member of that name.
Reference resolve(const std::string& text, const Item& item, Network& network, Description& description,
                  const char* port = nullptr);

}  // namespace nefsim::model
