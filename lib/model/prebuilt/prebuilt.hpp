// Expands EnsembleArray, Product, BasalGanglia and the other prebuilt networks into plain members.
#pragma once
#include <map>

#include "model/description.hpp"

namespace nefsim::model {

/// A prebuilt network, or one of its inner networks.
struct Prebuilt {
    std::string name;  // full and dotted
    Location where;
    Seed seed = 0;
    std::string subject{};             // its name in messages, if that is not "networks.NAME"
    std::map<std::string, End> ports;  // and the ensembles that have names
    std::map<std::string, std::unique_ptr<Prebuilt>> inner;
    std::vector<std::size_t> ensembles;  // named by their position here
    ObjectPtr solver;                    // for all of an array's outputs; null for the default
    bool is_array = false;               // then `output`, `neuron_input` and `neuron_output` are made on first use

    /// One of the two is set.
    struct Part {
        std::optional<End> end;  // a port or an ensemble, whole
        Prebuilt* network = nullptr;
    };

    /// Resolves one step of a reference: "input", "gpi" or "2". A port made on first use is added to `description`,
    /// which throws Error if it needs neurons and the ensembles are Direct.
    std::optional<Part> find(const std::string& part, Description& description);

    /// What `find` knows, to suggest in a message. Of the numbered ensembles, only the first and the last.
    std::vector<std::string> names() const;
};

/// An EnsembleArray's further ports: functions of an x of `ens_dimensions` values, one for all ensembles.
using Outputs = std::vector<std::pair<std::string, ProgramPtr>>;

/// What the reader makes of the fields that it keeps itself, and of the vocabulary.
struct Extras {
    Outputs outputs;
    std::size_t pointer_size = 0;
    ArrayPtr keys;  // of a Cleanup, as rows
    ArrayPtr values;
};

/// Appends the members of `network`, whose type and fields are `options`, to `description`. `settings` holds the
/// ensemble defaults in force, with an EnsembleArray's own ensemble fields on top. Throws Error.
void add_prebuilt(Prebuilt& network, const types::Object& options, const Ensemble& settings, const Extras& extras,
                  Description& description);

}  // namespace nefsim::model
