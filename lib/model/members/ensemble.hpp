#pragma once
#include "model/fields.hpp"

namespace nefsim::model {

/// The fields of an ensemble, as far as defaults and then the member itself have given them.
struct EnsembleDraft {
    Ensemble ensemble;
    std::optional<Seed> seed;
    bool is_sound = true;

    void read(Fields& fields);
    /// Only the fields that an EnsembleArray passes on to its ensembles.
    void read_tuning(Fields& fields);
};

/// `name` is full and dotted, and `seed` serves unless one is given. Problems that leave its sizes and neuron type
/// known are only recorded, so that its connections are checked too; others throw Error or AlreadyReported.
Ensemble read_ensemble(const Item& item, const std::string& name, Seed seed, EnsembleDraft draft, Scope& scope);

/// For the description's ensembles from `first` on, which a prebuilt network, a route or a rule has added. Throws Error
/// if they are too large, and records the fields that do not fit their sizes or one another.
void check_generated(std::size_t first, const Fields& fields);
void check_generated(std::size_t first, const Item& item, Scope& scope);

/// Throws Error unless `points` is a distribution, or a matrix with a column for each dimension.
void check_eval_points(const Values& points, const Ensemble& ensemble, const Item& item);

}  // namespace nefsim::model
