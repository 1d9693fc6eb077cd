// Reads the members of a network, and the networks inside it.
#pragma once
#include "model/members/connection.hpp"
#include "model/members/ensemble.hpp"
#include "model/members/probe.hpp"

namespace nefsim::model {

struct Defaults {
    EnsembleDraft ensemble;
    ConnectionDraft connection;
    ProbeDraft probe;

    /// Those that hold where a model gives none.
    static Defaults builtin();
};

/// Declares the `types`, `parameters` and words of a network in its scope. Throws AlreadyReported if they are
/// unreadable.
void declare_names(Fields& fields);

/// Reads the rest: defaults, members, routes, rules, connections and probes.
void read_members(Fields& fields, Defaults defaults, Network& network);

/// Throws Error if a model file is of a newer format. Call it before anything else is checked.
void check_version(const Json& root);

}  // namespace nefsim::model
