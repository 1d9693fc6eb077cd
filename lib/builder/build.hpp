#pragma once
#include <array>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/graph.hpp"
#include "support/array.hpp"
#include "support/error.hpp"

namespace nefsim {
class Cache;
class Memo;
}  // namespace nefsim
namespace nefsim::numerics {
class Accelerator;
}
namespace nefsim::model {
struct Description;
}

namespace nefsim::builder {

struct Options {
    const Cache* cache = nullptr;                  // for sampled neurons and decoders; null means none
    Memo* memo = nullptr;                          // shares ensembles and process tables among the builds of a sweep
    numerics::Accelerator* accelerator = nullptr;  // for large solves
    bool only_check = false;                       // finds the sizes and nearly all errors, but leaves every decoder 0
    bool no_learning = false;                      // learned matrices keep their starting values, and are still saved
    bool save_build = false;                       // fills `Built::saved`

    /// The nodes, by name, whose output the host computes instead. Inputs and outputs are left for `build` to fill in.
    std::map<std::string, ir::HostCall> host_nodes;
    /// What the host may change during the run. "nodes/NAME", a constant, and "currents/NAME", which is added to an
    /// ensemble's biases, become an `ir::Parameter` of that name. The weights "connections/NAME" and the encoders
    /// "ensembles/NAME" become learned matrices with that path.
    std::set<std::string> changeable;
};

/// An array for the result file's /build group.
struct SavedArray {
    std::vector<std::string> path;  // below /build: {"ensembles", "memory", "gain"}; or a fingerprint's member
    ArrayPtr values;
};

/// A few numbers that stand for the neurons on which a learned matrix depends.
struct Fingerprint {
    std::string member;                    // the matrix: "connections/NAME" or "ensembles/NAME"
    std::array<std::string, 2> ensembles;  // of its columns and of its rows; empty where no neurons matter
    Array values;                          // a row for each of those
};

struct Built {
    ir::Graph graph;
    std::vector<Problem> warnings;
    std::uint64_t neurons = 0;
    std::size_t decoders_solved = 0;
    std::size_t decoders_cached = 0;                      // taken from the cache instead
    std::vector<std::pair<std::string, double>> seconds;  // of drawing and solving, for the members that have any
    std::vector<SavedArray> saved;
    std::vector<Fingerprint> fingerprints;
};

/// Samples the neurons, solves for the decoders and states the model as plain operators, ready for the passes.
/// Throws an Error that lists every ensemble that cannot be tuned, or a cycle without a synapse.
Built build(const model::Description& description, const Options& options = {});

}  // namespace nefsim::builder
