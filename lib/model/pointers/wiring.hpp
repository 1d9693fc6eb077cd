// Makes the members for one route, or for one part of a rule.
#pragma once
#include "model/members/ensemble.hpp"
#include "model/network.hpp"
#include "model/pointers/sum.hpp"
#include "model/prebuilt/network.hpp"

namespace nefsim::model::pointers {

/// Its methods throw Error or AlreadyReported, and speak of `item`.
class Wiring {
public:
    /// The members go into an unlisted network, `name` within `network`. `settings` has the ensemble defaults.
    Wiring(const Item& item, const std::string& name, Network& network, const Ensemble& settings, Scope& scope);

    bool has_member(const std::string& reference) const;
    bool lacks_names() const { return network_.lacks_names; }
    std::vector<std::string> member_names() const;
    /// The whole output of a node, an ensemble or a port.
    End source(const std::string& reference);
    /// What the key of the item names.
    End target(const std::string& reference);

    /// Each adds a network for two changing values, and returns its output.
    End bind(Sum a, Sum b);
    End compare(const Sum& a, const Sum& b);
    End multiply(const Sum& a, const Sum& b);

    /// Through one synapse for each term.
    void deliver(const Sum& sum, const End& target);
    /// The same, but only while `activity` is near 1.
    void deliver_if(const End& activity, const Sum& sum, const End& target);

private:
    End end_of(const Reference& reference, bool is_source);
    /// "bind1", then "bind2".
    std::string numbered(const std::string& kind) { return kind + std::to_string(++counts_[kind]); }
    End feed(prebuilt::Maker& net, const Sum& a, const Sum& b);
    void deliver(const Term& term, const End& target);
    void add_gate(const End& activity, std::size_t first_ensemble);

    Item item_;
    Network& network_;
    const Ensemble& settings_;
    Scope& scope_;
    Description& description_;
    Prebuilt own_;
    prebuilt::Maker maker_;
    std::map<std::string, std::size_t> counts_;
};

}  // namespace nefsim::model::pointers
