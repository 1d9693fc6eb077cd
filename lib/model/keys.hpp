// The keys of every object in a model file. The reader checks against these tables, and the schema is made from them.
#pragma once
#include "support/fields.hpp"
#include "types/registry.hpp"

namespace nefsim::model {

struct Key : types::Field {
    Key(types::Field field, std::string own_form = "") : Field(std::move(field)), form(std::move(own_form)) {}

    /// Empty for a value that the field describes. Otherwise the reader interprets the JSON itself, and this names the
    /// definition of its form in the schema.
    std::string form;
};

using Keys = std::vector<Key>;

/// The schema calls each by its name here.
struct KeyTables {
    Keys model, inline_network, file_network;
    Keys node, ensemble, connection, probe, stop;
    Keys defaults, ensemble_defaults, connection_defaults, probe_defaults;
    Keys neuron_equations, spiking_equations, rule_equations, event_rule_equations, trace;
    Keys array_file, random_parameter;
    Keys vocabulary, action_rule;
    NEFSIM_FIELDS(model, inline_network, file_network, node, ensemble, connection, probe, stop, defaults,
                  ensemble_defaults, connection_defaults, probe_defaults, neuron_equations, spiking_equations,
                  rule_equations, event_rule_equations, trace, array_file, random_parameter, vocabulary, action_rule)
};

const KeyTables& keys();

/// Those of a built-in type, with "type" itself.
const Keys& keys_of(const types::Type& type);

}  // namespace nefsim::model
