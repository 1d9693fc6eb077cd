// The first half of a build: everything that is drawn or solved for, before any operator exists.
#pragma once
#include "builder/build.hpp"
#include "ir/kinds.hpp"
#include "model/description.hpp"
#include "types/neurons.hpp"
#include "types/sparse.hpp"

namespace nefsim::builder {

/// All empty for a Direct ensemble.
struct EnsembleNumbers {
    ArrayPtr encoders;  // scaled
    ArrayPtr gain;
    ArrayPtr bias;
    std::vector<types::NeuronStage> stages;
};

/// A Sparse transform has one of the first three.
struct SparseNumbers {
    ir::Weights matrix;  // whose delay is a line of its own
    types::Synapses synapses;
    ir::RecipePtr recipe;
    const char* why_stored = nullptr;  // if it was meant to be procedural
};

struct ConnectionNumbers {
    ArrayPtr decoders;   // size_mid x n; null unless the connection decodes
    ArrayPtr transform;  // null for none, or a number, a diagonal, a matrix or a convolution's kernel
    SparseNumbers sparse;
    bool solved_whole = false;  // `decoders` is n_post x n, and already holds the transform and the post encoders
};

struct Numbers {
    std::vector<EnsembleNumbers> ensembles;
    std::vector<ConnectionNumbers> connections;
    std::vector<ArrayPtr> probe_decoders;  // in the order of `all_probes`; null where nothing is decoded
    std::size_t decoders_solved = 0;
    std::size_t decoders_cached = 0;
    std::vector<std::pair<std::string, double>> seconds;  // as in `Built`
};

bool learns_encoders(const model::Rule& rule);
/// Whether a rule changes the connection's own weights, rather than only the post ensemble's encoders.
bool learns_weights(const model::Connection& connection);

/// The probes, and last that of `stop`.
std::vector<const model::Probe*> all_probes(const model::Description& description);

/// Throws one Error for all ensembles that fail.
Numbers make_numbers(const model::Description& description, const Options& options);

/// Fills in each connection's `transform` or `sparse`, unless solving has drawn it already. Throws Error.
void make_transforms(const model::Description& description, Numbers& numbers, Memo* memo);

/// The weights of a connection as one array, with decoders, transform and (for full weights) encoders multiplied out.
/// A sparse matrix is made dense. Null if there is neither a transform nor decoding.
ArrayPtr connection_weights(const model::Description& description, const Numbers& numbers, std::size_t connection);

}  // namespace nefsim::builder
