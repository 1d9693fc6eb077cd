#pragma once
#include "model/fields.hpp"
#include "model/network.hpp"

namespace nefsim::model {

/// The fields of a probe, as far as defaults and then the member itself have given them.
struct ProbeDraft {
    Probe probe;
    std::optional<Seed> seed;
    std::vector<std::string> pointer_labels;  // of `similarity`
    bool is_sound = true;

    void read(Fields& fields);
};

/// `name` is the probe's own, without the network's prefix. These two throw Error or AlreadyReported.
Probe read_probe(const Item& item, const std::string& name, const ProbeDraft& defaults, Network& network, Scope& scope);

Stop read_stop(const Item& item, Network& network, Scope& scope);

}  // namespace nefsim::model
