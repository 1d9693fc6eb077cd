// Expands EnsembleArray, Product, BasalGanglia and the other prebuilt networks into plain members.
#pragma once
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/description.hpp"

namespace nefsim::model {

struct PrebuiltRequest {
    ObjectPtr network;  // of Category::network
    std::string name;   // full and dotted
    Location where;
    Seed seed = 0;
    Seed noise_seed = 0;  // the model's

    /// The ensemble defaults in force, with an EnsembleArray's own ensemble fields on top. Its name, sizes and seeds
    /// are ignored, and `neuron_type` may be null. The shapes of its arrays are checked here.
    Ensemble ensemble;

    /// An EnsembleArray's further ports: functions of an x of `ens_dimensions` values, one for all ensembles.
    std::vector<std::pair<std::string, ProgramPtr>> outputs;
};

/// The names inside a prebuilt network, or inside one of its inner networks.
class Prebuilt {
public:
    /// One of the two is set.
    struct Part {
        std::optional<End> end;  // a port or an ensemble, whole
        Prebuilt* network = nullptr;
    };

    virtual ~Prebuilt() = default;

    /// Resolves one step of a reference: "input", "gpi" or "2". The ports `neuron_input` and `neuron_output` are added
    /// to `description` on first use, which throws Error if the ensembles are Direct.
    virtual std::optional<Part> find(const std::string& name, Description& description) = 0;

    /// What `find` knows, to suggest in a message. Of the numbered ensembles, only the first and the last.
    virtual std::vector<std::string> names() const = 0;
};

/// Appends the network's nodes, ensembles and connections to `description`. Throws Error.
std::shared_ptr<Prebuilt> add_prebuilt(const PrebuiltRequest& request, Description& description);

}  // namespace nefsim::model
